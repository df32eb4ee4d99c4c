package docker_test

import (
	"archive/tar"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/system"

	"github.com/inquest-eval/inquest/internal/sandbox/docker"
	"github.com/inquest-eval/inquest/internal/sandbox/sandboxtest"
)

// A fakeDaemon describes what it is asked to create, as a test may distort it, and runs nothing.
type fakeDaemon struct {
	api  string
	info system.Info
	// images holds each image's contract label, by a prefix of its name.
	images  map[string]string
	distort func(*container.InspectResponse)
	// lostVolumes makes every volume one that Docker has created by itself.
	lostVolumes bool

	sync.Mutex
	created container.CreateRequest
	calls   []string
	built   []string
}

const notRun = "the fake runs nothing"

func newFake() *fakeDaemon {
	return &fakeDaemon{
		api: "1.41", images: map[string]string{"inquest-": "1"}, distort: func(*container.InspectResponse) {},
		info: system.Info{
			OSType: "linux", Architecture: map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH],
			NCPU: 2, Name: "elsewhere", OperatingSystem: "Ubuntu 24.04 LTS", CgroupDriver: "none",
			SecurityOptions: []string{"name=seccomp,profile=builtin", "name=rootless"},
			DefaultRuntime:  "runc", Runtimes: map[string]system.RuntimeWithStatus{"runc": {}, "runsc": {}},
		},
	}
}

// config serves the fake, and returns the settings of a backend on it with an empty cache.
func (f *fakeDaemon) config(t *testing.T) docker.Config {
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	return docker.Config{Host: "tcp://" + server.Listener.Addr().String(), CacheDir: t.TempDir(), Guest: sandboxtest.Guest(t)}
}

func (f *fakeDaemon) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.Lock()
	defer f.Unlock()
	w.Header().Set("Api-Version", f.api)
	w.Header().Set("Content-Type", "application/json")
	call := r.Method + " " + strings.TrimPrefix(r.URL.Path, "/v"+f.api)
	f.calls = append(f.calls, call)
	answer := func(status int, body string) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
	switch {
	case call == "GET /info":
		_ = json.NewEncoder(w).Encode(f.info)
	case call == "GET /containers/json":
		answer(http.StatusOK, "[]")
	case strings.HasPrefix(call, "GET /volumes/") && !f.lostVolumes:
		answer(http.StatusOK, `{"Labels": {"inquest.owner": "someone"}}`)
	case strings.HasPrefix(call, "GET /images/"):
		for prefix, label := range f.images {
			if strings.HasPrefix(call, "GET /images/"+prefix) {
				answer(http.StatusOK, `{"Id": "sha256:1", "Config": {"Labels": {"inquest.contract": "`+label+`"}}}`)
				return
			}
		}
		answer(http.StatusNotFound, `{"message": "No such image"}`)
	case call == "POST /images/create":
		answer(http.StatusOK, `{"status": "Pulling"} {"errorDetail": {"message": "manifest unknown"}}`)
	case call == "POST /build":
		for entries := tar.NewReader(r.Body); ; {
			header, err := entries.Next()
			if err != nil {
				break
			}
			f.built = append(f.built, header.Name)
		}
		f.images[r.FormValue("t")] = "1"
	case call == "POST /containers/create":
		f.created = container.CreateRequest{}
		_ = json.NewDecoder(r.Body).Decode(&f.created)
		answer(http.StatusCreated, `{"Id": "box"}`)
	case call == "GET /containers/box/json":
		_ = json.NewEncoder(w).Encode(f.describe())
	case call == "POST /containers/box/attach":
		answer(http.StatusInternalServerError, `{"message": "`+notRun+`"}`)
	default:
		_, _ = io.Copy(io.Discard, r.Body)
		answer(http.StatusOK, "{}")
	}
}

func (f *fakeDaemon) describe() container.InspectResponse {
	config, host := *f.created.Config, *f.created.HostConfig
	config.Labels = map[string]string{"inquest.contract": "1"}
	seen := container.InspectResponse{
		ID: "box", Image: config.Image, Path: config.Entrypoint[0], Args: config.Cmd,
		Config: &config, HostConfig: &host, NetworkSettings: &container.NetworkSettings{},
	}
	for _, m := range host.Mounts {
		seen.Mounts = append(seen.Mounts, container.MountPoint{Type: m.Type, Name: m.Source, Destination: m.Target, RW: !m.ReadOnly})
	}
	f.distort(&seen)
	return seen
}

func (f *fakeDaemon) lastCalls(count int) string {
	f.Lock()
	defer f.Unlock()
	return strings.Join(f.calls[max(0, len(f.calls)-count):], ", ")
}
