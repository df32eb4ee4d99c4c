// Openapi prints the server's OpenAPI document, from which the console's types are generated.
package main

import (
	"fmt"
	"log"

	"github.com/inquest-eval/inquest/internal/server"
)

func main() {
	document, err := server.OpenAPI("1")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", document)
}
