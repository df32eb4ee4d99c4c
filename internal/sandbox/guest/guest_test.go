package guest

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestTokensStayBoundedWhenEveryOneHasItsOwnSender(t *testing.T) {
	var set tokenSet
	const sent = 3 * maxTokens
	for i := range int32(sent) {
		set.add(fmt.Sprint(i), i)
	}
	if kept := set.take(); len(kept) > maxTokens || !slices.Contains(kept, "0") || !slices.Contains(kept, fmt.Sprint(sent-1)) {
		t.Errorf("kept %d tokens, from %s to %s", len(kept), kept[0], kept[len(kept)-1])
	}
}

// The guest is inside the sandbox, so it must hold nothing of a scenario, and must be static.
func TestGuestLinksOnlyItsProtocol(t *testing.T) {
	const module = "github.com/inquest-eval/inquest/"
	listed, err := exec.Command("go", "list", "-deps", module+"cmd/inquest-guest").Output()
	if err != nil {
		t.Fatal(err)
	}
	allowed := []string{"cmd/inquest-guest", "internal/sandbox/wire", "scenario/sandbox"}
	for dependency := range strings.FieldsSeq(string(listed)) {
		name, ours := strings.CutPrefix(dependency, module)
		if ours && !slices.Contains(allowed, name) && !strings.HasPrefix(name, "internal/sandbox/guest") || name == "net" || name == "os/user" {
			t.Errorf("the guest links %s", dependency)
		}
	}
}
