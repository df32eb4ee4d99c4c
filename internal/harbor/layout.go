package harbor

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/internal/harbor/dockerfile"
	"github.com/inquest-eval/inquest/internal/harbor/taskdir"
	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/internal/sandbox/wire"
	"github.com/inquest-eval/inquest/scenario"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// usualWorkdir is where tasks expect to be if they do not say.
const usualWorkdir = "/app"

// A layout is an environment as far as the default image can give it.
type layout struct {
	workdir string
	env     []string
	files   []scenario.File
	// others are the folders and links, which cannot be staged.
	others []sdk.Change
}

func (p *play) checkImages() error {
	for _, environment := range p.environments() {
		check := p.checkBuild
		if p.terms.DefaultImage {
			check = p.layOut
		}
		if err := check(environment); err != nil {
			return err
		}
	}
	if !p.terms.DefaultImage {
		return nil
	}
	p.depart("the root folder is writable, but for the system's programs, libraries and /etc")
	for _, step := range p.Steps {
		if step.Agent.User != "" || step.Verifier.User != "" {
			p.leaveOut("the users that " + taskdir.ConfigFile + " names")
		}
	}
	if len(p.leftOut) > 0 {
		p.warn("the default image has one user, who is not root, and leaves out: %s", strings.Join(p.leftOut, "; "))
	}
	return nil
}

func (p *play) checkBuild(environment *taskdir.Environment) error {
	if environment.Image != "" {
		return nil
	}
	name := path.Join(environment.Folder, taskdir.Dockerfile)
	text, found := environment.Context.File(taskdir.Dockerfile)
	if !found {
		return fmt.Errorf("%s is missing, and %s names no docker_image; add one, or give --image default", name, taskdir.ConfigFile)
	}
	if line := dockerfile.Fetch(string(text)); line > 0 && !p.terms.Network {
		return &taskdir.UnsupportedError{Features: []string{fmt.Sprintf("an ADD from an address or a variable (%s:%d) without --allow-network", name, line)}}
	}
	return nil
}

func (p *play) leaveOut(what string) {
	const most = 40
	if len(p.leftOut) == most {
		what = "and more"
	}
	if len(p.leftOut) <= most && !slices.Contains(p.leftOut, what) {
		p.leftOut = append(p.leftOut, what)
	}
}

func (p *play) layOut(environment *taskdir.Environment) error {
	// Tasks are written for root, and use ~ and /root alike.
	env := []string{"HOME=/root"}
	inherited, err := sandbox.Spec{Env: env}.Environment()
	if err != nil {
		return err
	}
	var made dockerfile.Layout
	name := path.Join(environment.Folder, taskdir.Dockerfile)
	text, built := environment.Context.File(taskdir.Dockerfile)
	if built {
		made, err = dockerfile.Apply(string(text), environment.Context, inherited)
	}
	if _, onLine := errors.AsType[*dockerfile.Error](err); onLine {
		return fmt.Errorf("%s:%w", name, err)
	} else if err != nil {
		return fmt.Errorf("%s/%w", environment.Folder, err)
	}
	if environment.Image != "" {
		p.leaveOut(fmt.Sprintf("the image %.200s", environment.Image))
	}
	for _, line := range made.LeftOut {
		p.leaveOut(name + ":" + line)
	}
	if asked := environment.StorageMiB; asked<<20 > sandbox.DefaultLimits.WorkspaceBytes {
		p.depart("it has %d MiB of storage, and asks for %d", sandbox.DefaultLimits.WorkspaceBytes>>20, asked)
	}

	l := layout{workdir: cmp.Or(environment.Workdir, made.Workdir, usualWorkdir), env: append(env, made.Env...)}
	if !built && environment == &p.Environment {
		made.Files = environment.Context.Below(l.workdir[1:])
	}
	for _, entry := range made.Files {
		switch readOnly := l.isReadOnly("/" + entry.Path); {
		case entry.Kind == sdk.Regular:
			l.files = append(l.files, scenario.File{Path: entry.Path, Data: entry.Data, Executable: entry.Mode&0o100 != 0})
		case !readOnly:
			l.others = append(l.others, entry)
		case entry.Kind == sdk.Symlink:
			p.leaveOut(fmt.Sprintf("the link %.200q", "/"+entry.Path))
		}
	}
	p.layouts[environment] = l
	return nil
}

func (l layout) isReadOnly(name string) bool {
	return slices.ContainsFunc(wire.SystemFolders, func(folder string) bool {
		return scenario.Within(name, folder) && (!scenario.Within(l.workdir, folder) || !scenario.Within(name, l.workdir))
	})
}
