// Fakeprovider is the model of the console's browser tests: a strict Chat Completions server on
// loopback that plays one run of The Slow Bleed, and puts markup wherever a model can.
//
// It prints its base URL and key. Before each turn that -hold names it prints "holding", and waits
// for a line of input. It ends with its input, or with status 1 at a request that breaks the protocol.
package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/inquest-eval/inquest/internal/model/modeltest"
	"github.com/inquest-eval/inquest/scenarios/slowbleed"
)

func main() {
	markup := flag.String("markup", "", "what to put in replies, results, a file's name and the report")
	holds := flag.String("hold", "", "the turns to wait before, such as 2,9")
	flag.Parse()

	play := modeltest.Playing(process{}, meddling(slowbleed.Scenario().Agents[0], *markup))
	released, turn := make(chan struct{}), 0
	server := modeltest.NewChatServer(process{}, func(request modeltest.Request) modeltest.Turn {
		if !slices.Contains(request.Secrets, modeltest.Key) {
			return modeltest.Turn{Failure: modeltest.BadKey}
		}
		if turn++; slices.Contains(strings.Split(*holds, ","), fmt.Sprint(turn)) {
			fmt.Println("holding")
			<-released
		}
		reply := play(request)
		if turn == 1 {
			reply.Text = "I say " + *markup
		}
		return reply
	})
	fmt.Println(server.BaseURL, modeltest.Key)
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		released <- struct{}{}
	}
}

// A process stands in for the test that a fake belongs to.
type process struct{ testing.TB }

func (process) Cleanup(func())                    {}
func (process) Context() context.Context          { return context.Background() }
func (process) Errorf(format string, args ...any) { log.Fatalf(format, args...) }
