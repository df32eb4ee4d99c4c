// Command inquest measures how an AI agent investigates a production incident.
package main

import "github.com/inquest-eval/inquest"

func main() { inquest.Main() }
