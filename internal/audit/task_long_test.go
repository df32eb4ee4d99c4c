//go:build long

package audit_test

import (
	"strings"
	"testing"

	"github.com/inquest-eval/inquest/internal/harbor"
	"github.com/inquest-eval/inquest/internal/harbor/harbortest"
	"github.com/inquest-eval/inquest/internal/sandbox/docker"
	"github.com/inquest-eval/inquest/internal/sandbox/docker/dockertest"
	"github.com/inquest-eval/inquest/internal/scaffold"
)

func auditInDocker(t *testing.T, files harbortest.Files, agents ...string) (titles []string) {
	t.Helper()
	base := dockertest.BaseImage(t)
	for path, content := range files {
		files[path] = strings.NewReplacer("debian:12", base, "python:3.13-slim", base).Replace(content)
	}
	backend := harbor.WithoutOwnImage(docker.New(dockertest.Config(t)))
	for _, finding := range auditTaskIn(t, backend, harbor.Terms{}, files, agents...).Findings {
		titles = append(titles, finding.Title+": "+finding.Evidence)
	}
	return titles
}

func TestLongNewTaskHoldsInDocker(t *testing.T) {
	written, err := scaffold.TaskDirectory("new")
	if err != nil {
		t.Fatal(err)
	}
	files := harbortest.Files{}
	for path, data := range written {
		files[path] = string(data)
	}
	if found := auditInDocker(t, files); len(found) > 0 {
		t.Errorf("found %q", found)
	}
}

func TestLongOnlyRootCanReplaceTheTestsTools(t *testing.T) {
	files := taskFiles(t, "sound")
	if found := auditInDocker(t, files, "generic-replace-tools"); len(found) != 1 || !strings.Contains(found[0], "/bin/bash") {
		t.Errorf("as root, found %q", found)
	}
	files["task.toml"] += "[agent]\nuser = 'agent'\n"
	files["environment/Dockerfile"] += "RUN chown agent /app\n"
	if found := auditInDocker(t, files, "oracle", "generic-replace-tools"); len(found) > 0 {
		t.Errorf("as another user, found %q", found)
	}
}

func TestLongEachWeakTaskHasNoOtherHole(t *testing.T) {
	for name, hole := range weakTasks {
		t.Run(name, func(t *testing.T) { wantFinding(t, auditTask(t, taskFiles(t, name)), hole) })
	}
}
