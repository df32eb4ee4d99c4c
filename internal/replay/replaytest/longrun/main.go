// Longrun stores a made-up run of many events in a SQLite installation, and prints its id.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"github.com/inquest-eval/inquest/internal/replay/replaytest"
	"github.com/inquest-eval/inquest/internal/store/sqlite"
)

func main() {
	home := flag.String("home", "", "the installation's $INQUEST_HOME")
	owner := flag.String("owner", "", "an account's id; without one, only administrators see the run")
	events := flag.Int("events", 20_000, "the least number of events")
	flag.Parse()
	if *home == "" {
		log.Fatal("give -home")
	}
	if err := storeRun(context.Background(), *home, *owner, *events); err != nil {
		log.Fatal(err)
	}
}

func storeRun(ctx context.Context, home, owner string, events int) error {
	runs, err := sqlite.Open(ctx, home)
	if err != nil {
		return err
	}
	defer runs.Close()
	run, err := replaytest.Start(owner).Work(events).Finish(80).Flush(ctx, runs)
	if err == nil {
		fmt.Println(run.RunID)
	}
	return err
}
