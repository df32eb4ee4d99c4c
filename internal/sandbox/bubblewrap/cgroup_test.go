package bubblewrap

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/godbus/dbus/v5"
	"github.com/google/go-cmp/cmp"

	"github.com/inquest-eval/inquest/internal/sandbox"
)

func files(contents map[string]string) fstest.MapFS {
	root := fstest.MapFS{}
	for path, content := range contents {
		root[path] = &fstest.MapFile{Data: []byte(content)}
	}
	return root
}

func TestCheckControllers(t *testing.T) {
	const running, user = "run/systemd/system/unit", "sys/fs/cgroup/user.slice/user-7.slice/user@7.service/cgroup.controllers"
	for name, c := range map[string]struct {
		root map[string]string
		uid  int
		want string
	}{
		"no systemd": {map[string]string{user: "cpu memory"}, 7, "not running"},
		"version 1":  {map[string]string{running: ""}, 7, "no version 2"},
		"no cpu":     {map[string]string{running: "", user: "cpuset memory pids\n"}, 7, "cpu controller"},
		"delegated":  {map[string]string{running: "", user: "cpu memory pids\n"}, 7, "<nil>"},
		"root":       {map[string]string{running: "", "sys/fs/cgroup/cgroup.controllers": "cpu memory\n"}, 0, "<nil>"},
	} {
		if got := fmt.Sprint(checkControllers(files(c.root), c.uid)); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestIsThrottled(t *testing.T) {
	for _, c := range []struct {
		group, quota string
		want         bool
	}{{"ours.scope", "50000 100000\n", true}, {"ours.scope", "max 100000\n", false}, {"session.scope", "50000 100000\n", false}} {
		root := files(map[string]string{"proc/9/cgroup": "0::/app.slice/" + c.group + "\n", "sys/fs/cgroup/app.slice/" + c.group + "/cpu.max": c.quota})
		if got := isThrottled(root, 9, "ours.scope"); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestScopePropertiesHaveSystemdsTypes(t *testing.T) {
	properties := scopeProperties(9, sandbox.DefaultLimits)
	got := map[string]string{"": dbus.SignatureOf(properties).String()}
	for _, property := range properties {
		got[property.Name] = property.Value.String()
	}
	want := map[string]string{
		"": "a(sv)", "Description": `"Inquest sandbox"`, "PIDs": "@au [9]", "CollectMode": `"inactive-or-failed"`,
		"CPUQuotaPerSecUSec": "@t 500000", "MemoryMax": "@t 2147483648",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNamespaceRemedyNamesTheSetting(t *testing.T) {
	ubuntu := files(map[string]string{"user/max_user_namespaces": "9\n", "kernel/apparmor_restrict_unprivileged_userns": "1\n"})
	if remedy := namespaceRemedy(ubuntu); !strings.Contains(remedy, "kernel.apparmor_restrict_unprivileged_userns=0") {
		t.Error(remedy)
	}
}
