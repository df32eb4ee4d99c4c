package cli_test

import (
	"bufio"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/inquest-eval/inquest/internal/model/modeltest"
	"github.com/inquest-eval/inquest/internal/sandbox/sandboxtest"
	"github.com/inquest-eval/inquest/internal/store/pgtest"
	"github.com/inquest-eval/inquest/internal/toy"
)

// A deployment starts inquest with a cleared environment, and talks to its latest server.
type deployment struct {
	t       *testing.T
	env     []string
	browser http.Client
	server  *exec.Cmd
	log     *bufio.Scanner
	api     string
}

func newDeployment(t *testing.T, env ...string) *deployment {
	sandboxtest.Backend(t)
	sandboxtest.InstallGuest(t)
	d := &deployment{t: t, env: append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "INQUEST_CACHE=" + sandboxtest.CacheDir(t)}, env...)}
	d.browser.Jar, _ = cookiejar.New(nil)
	return d
}

func (d *deployment) check(err error) {
	if d.t.Helper(); err != nil {
		d.t.Fatal(err)
	}
}

func (d *deployment) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(d.t.Context(), "inquest", args...)
	command.Env = d.env
	return command
}

func (d *deployment) start() {
	server := d.command("serve", "--listen", "127.0.0.1:0", "--json")
	stdout, _ := server.StdoutPipe()
	stderr, _ := server.StderrPipe()
	d.check(server.Start())
	d.t.Cleanup(func() { _ = server.Wait() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	d.check(err)
	d.server, d.log, d.api = server, bufio.NewScanner(stderr), "http://"+gjson.Get(line, "listen").Str+"/api/v1"
}

// awaitLog reads on until the log has said each of the texts, in any order.
func (d *deployment) awaitLog(texts ...string) {
	d.t.Helper()
	for len(texts) > 0 {
		if !d.log.Scan() {
			d.t.Fatalf("the log never said %q", texts)
		}
		texts = slices.DeleteFunc(texts, func(text string) bool { return strings.Contains(d.log.Text(), text) })
	}
}

func (d *deployment) call(method, path, body string) gjson.Result {
	d.t.Helper()
	request, _ := http.NewRequestWithContext(d.t.Context(), method, d.api+path, strings.NewReader(body))
	response, err := d.browser.Do(request)
	d.check(err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode/100 != 2 || err != nil {
		d.t.Fatalf("%s %s: %s %v", method, path, answer, err)
	}
	return gjson.ParseBytes(answer)
}

// signalInTurn starts a run, and sends SIGTERM while the model thinks about its second turn.
func (d *deployment) signalInTurn() (run string, answer func()) {
	thinking, thought := make(chan struct{}), make(chan struct{})
	var requests atomic.Int64
	play := modeltest.Playing(d.t, toy.Oracle())
	endpoint := modeltest.NewChatServer(d.t, func(request modeltest.Request) modeltest.Turn {
		if requests.Add(1) == 2 {
			close(thinking)
			select {
			case <-thought:
			case <-d.t.Context().Done():
			}
		}
		return play(request)
	})
	d.start()
	d.call("POST", "/setup", `{"name": "ada", "password": "correct horse"}`)
	d.call("PATCH", "/settings", `{"allowed_addresses": ["127.0.0.1"]}`)
	d.call("POST", "/profiles", `{"name": "fake", "model": "compatible/fake", "base_url": "`+endpoint.BaseURL+`"}`)
	run = d.call("POST", "/batches", `{"target": "toy", "profiles": ["fake"]}`).Get("run_ids.0").Str
	<-thinking
	d.check(d.server.Process.Signal(syscall.SIGTERM))
	d.awaitLog("stopping once", "worker stopping")
	return run, func() { close(thought) }
}

func TestServeDrainsAndGoesOnAfterARestart(t *testing.T) {
	for name, database := range map[string]func(testing.TB) string{"sqlite": func(testing.TB) string { return "" }, "postgres": pgtest.URL} {
		t.Run(name, func(t *testing.T) {
			d := newDeployment(t, "INQUEST_DATABASE_URL="+database(t))
			run, answer := d.signalInTurn()
			if status := d.call("GET", "/runs/"+run, "").Get("status").Str; status != "running" {
				t.Errorf("while draining, the run is %s", status)
			}
			answer()
			d.check(d.server.Wait())
			if stored, _ := d.command("runs", "--json").Output(); gjson.GetBytes(stored, "[outcome,usage.turns]").Raw != "[null,2]" {
				t.Errorf("after the drain: %s", stored)
			}
			d.start()
			d.call("GET", "/runs/"+run+"/stream", "")
			if got := d.call("GET", "/runs/"+run, "").Get("[score,usage.requests]").Raw; got != "[100,4]" {
				t.Errorf("the score and the requests are %s", got)
			}
			d.check(d.server.Process.Signal(syscall.SIGTERM))
			d.check(d.server.Wait())
		})
	}
}

func TestASecondSignalStopsServeAtOnce(t *testing.T) {
	d := newDeployment(t)
	d.signalInTurn()
	d.check(d.server.Process.Signal(syscall.SIGTERM))
	if err := d.server.Wait(); err == nil || err.Error() != "signal: terminated" {
		t.Errorf("the signal did not end it, and it exited with %v", err)
	}
}

func TestServeSaysWhatIsAmissAndServes(t *testing.T) {
	d := newDeployment(t, "PATH="+t.TempDir(), "INQUEST_ORIGIN=https://inquest.example.com", "INQUEST_SECURE_COOKIES=false")
	d.start()
	d.awaitLog("whoever comes first becomes its administrator", "serving without a worker")
	d.call("POST", "/setup", `{"name": "ada", "password": "a lost password"}`)

	reset := d.command("accounts", "password", "ADA")
	reset.Stdin = strings.NewReader("\uFEFF correct horse \r\n\r\n")
	d.check(reset.Run())
	if d.call("GET", "/session", "").Get("account").IsObject() {
		t.Error("the old sign-in lasts")
	}
	d.call("POST", "/session", `{"name": "ada", "password": " correct horse "}`)
	if problem := d.call("GET", "/monitor", "").Get("sandboxes.problem").Str; !strings.Contains(problem, "cannot play runs") {
		t.Errorf("the monitor says %q", problem)
	}
}
