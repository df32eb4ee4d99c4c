package machine

import (
	"encoding/json"
	"fmt"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/sandbox"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// Around returns a machine without services, for a sandbox that a world has started itself.
func Around(box sdk.Sandbox) *Machine { return &Machine{Sandbox: box, removeSockets: func() {}} }

// AccountOf returns what a run's record says about its sandbox, which is nothing before it has one.
func AccountOf(run event.Summary) (account sandbox.Account) {
	_ = json.Unmarshal(run.Sandbox, &account) // An unreadable record claims nothing.
	return account
}

// Gap says why a history does not rebuild a run's sandbox well enough to grade in it. It is empty
// if it does, and for a run that is graded elsewhere, on its recorded files alone.
func (h History) Gap(run event.Summary) string {
	account := AccountOf(run)
	if account.Workdir == "" || account.Unrecorded != "" {
		return account.Unrecorded
	}
	for _, change := range withoutOverwritten(h.changes) {
		if change.Oversize {
			return fmt.Sprintf("its log lacks the content of %.200q", "/"+change.Path)
		}
	}
	return ""
}
