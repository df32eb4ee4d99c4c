package docker_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/inquest-eval/inquest"
	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/internal/sandbox/docker"
	"github.com/inquest-eval/inquest/internal/sandbox/docker/dockertest"
	"github.com/inquest-eval/inquest/scenario"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"inquest": func() { inquest.Main() }, "hold-sandbox": holdSandbox})
}

func check[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

var oneFile = []scenario.File{{Path: "app/file", Data: []byte("content")}}

// holdSandbox keeps a busy sandbox with two volumes until it is killed, and prints the name of one.
func holdSandbox() {
	ctx, backend := context.Background(), docker.New(docker.Config{Host: os.Args[1], CacheDir: os.Args[2], Guest: os.Args[3]})
	check(backend.Prepare(ctx, nil))
	sockets, _, err := backend.NewSocketDir()
	box := check(backend.Start(ctx, sandbox.Spec{Base: check(backend.Stage(ctx, oneFile)), Sockets: check(sockets, err)}))
	check(box.Exec(ctx, sdk.Command{Script: "setsid sleep 600 &"}))
	fmt.Println(sockets)
	check(io.Copy(io.Discard, os.Stdin))
	box.Close()
	check(backend.Prepare(ctx, nil)) // Keeps the backend, and its mark, from the garbage collector.
}

func TestWhatADeadProcessLeftIsRemoved(t *testing.T) {
	ctx, backend, api, config := t.Context(), dockertest.Backend(t), dockertest.Client(t), dockertest.Config(t)
	holder := exec.CommandContext(ctx, "hold-sandbox", config.Host, config.CacheDir, config.Guest)
	holder.Stderr = t.Output()
	check(holder.StdinPipe())
	said := bufio.NewReader(check(holder.StdoutPipe()))
	must(t, holder.Start())
	sockets, err := said.ReadString('\n')
	must(t, err)
	labels := check(api.VolumeInspect(ctx, strings.TrimSpace(sockets), client.VolumeInspectOptions{})).Volume.Labels
	its := client.Filters{}.Add("label", "inquest.owner="+labels["inquest.owner"])
	containers := func() []container.Summary {
		return check(api.ContainerList(ctx, client.ContainerListOptions{All: true, Filters: its})).Items
	}
	expectAfterSweep := func(want string) {
		t.Helper()
		_, err := backend.Prepare(ctx, nil)
		must(t, err)
		volumes := check(api.VolumeList(ctx, client.VolumeListOptions{Filters: its})).Items
		if got := fmt.Sprintf("%d containers, %d volumes", len(containers()), len(volumes)); got != want {
			t.Errorf("it has %s, want %s", got, want)
		}
	}
	running := containers()[0]
	// What it would leave if it died between two requests, and what is not Inquest's.
	check(api.ContainerCreate(ctx, client.ContainerCreateOptions{Config: &container.Config{Image: running.ImageID, Labels: labels}}))
	check(api.VolumeCreate(ctx, client.VolumeCreateOptions{Labels: labels}))
	check(api.VolumeCreate(ctx, client.VolumeCreateOptions{Name: "inquest-unlabelled"}))
	check(api.VolumeCreate(ctx, client.VolumeCreateOptions{Name: "inquest-remote", Labels: map[string]string{"inquest.owner": "another host:/gone"}}))
	expectAfterSweep("2 containers, 3 volumes")

	gone := api.ContainerWait(ctx, running.ID, client.ContainerWaitOptions{Condition: container.WaitConditionRemoved})
	must(t, holder.Process.Kill())
	_ = holder.Wait()
	select {
	case <-gone.Result:
	case err := <-gone.Error:
		t.Fatal(err)
	}
	expectAfterSweep("0 containers, 0 volumes")
	for _, kept := range []string{"inquest-unlabelled", "inquest-remote"} {
		_, err := api.VolumeRemove(ctx, kept, client.VolumeRemoveOptions{})
		must(t, err)
	}
}

func TestSecondRuntimeWithARootWorkspaceAndAPrunedBase(t *testing.T) {
	dockertest.Backend(t)
	ctx, api, config := t.Context(), dockertest.Client(t), dockertest.Config(t)
	config.Runtime = dockertest.SecondRuntime
	backend := docker.New(config)
	_, err := backend.Prepare(ctx, nil)
	must(t, err)
	spec := sandbox.Spec{Base: check(backend.Stage(ctx, oneFile)), Workdir: "/app"}
	for range 2 {
		box, err := backend.Start(ctx, spec)
		must(t, err)
		expect(t, box, "mkdir /made; pwd; cat file", "/app content")
		newest := check(api.ContainerList(ctx, client.ContainerListOptions{Limit: 1})).Items[0]
		seen := check(api.ContainerInspect(ctx, newest.ID, client.ContainerInspectOptions{})).Container
		if seen.HostConfig.Runtime != config.Runtime {
			t.Errorf("it runs under %s", seen.HostConfig.Runtime)
		}
		must(t, box.Close())
		// The daemon refuses this while any container, running or not, has the volume.
		_, err = api.VolumeRemove(ctx, seen.Mounts[0].Name, client.VolumeRemoveOptions{})
		must(t, err)
	}
}
