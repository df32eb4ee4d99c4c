// Package dockerfile works out what a Dockerfile would put into an image, as far as that can be
// told without running anything. It reads only the files that it is handed.
package dockerfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// A Layout is the part of an image that its Dockerfile spells out.
type Layout struct {
	// Workdir is empty unless the Dockerfile names one, or copies to a relative path.
	Workdir string
	// Env holds NAME=value settings.
	Env []string
	// Files start at the root, without a slash, and are sorted.
	Files []sdk.Change
	// LeftOut quotes each instruction that was not carried out, after its line's number.
	LeftOut []string
}

// An Error is an instruction that Docker would refuse too.
type Error struct {
	Line int
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("%d: %v", e.Line, e.Err) }

var errLeftOut = errors.New("left out")

// A stage is an image while it is made.
type stage struct {
	context   []sdk.Change
	workdir   string
	env, args map[string]string
	inherited map[string]string
	// files are by their absolute paths.
	files map[string]sdk.Change
	// copied counts paths, since a Dockerfile can copy its context any number of times.
	copied  *int
	leftOut []string
}

// Apply lays out a Dockerfile's last stage. The image that it goes on top of has the given settings.
func Apply(text string, context []sdk.Change, inherited []string) (Layout, error) {
	context, err := withoutIgnored(context)
	if err != nil {
		return Layout{}, err
	}
	global := &stage{context: context, env: map[string]string{}, args: map[string]string{}, inherited: map[string]string{}, files: map[string]sdk.Change{}, copied: new(0)}
	for _, setting := range inherited {
		name, value, _ := strings.Cut(setting, "=")
		global.inherited[name] = value
	}
	current, named := global, map[string]*stage{}
	for _, in := range parse(text) {
		if in.verb == "FROM" {
			current, err = global.from(in, named)
		} else {
			err = current.apply(in)
		}
		if errors.Is(err, errLeftOut) || errors.Is(err, errExpansion) {
			current.leftOut = append(current.leftOut, fmt.Sprintf("%d: %s %s", in.line, in.verb, shortened(in.rest)))
		} else if err != nil {
			return Layout{}, &Error{in.line, fmt.Errorf("%s: %w", in.verb, err)}
		}
	}
	layout := Layout{Workdir: current.workdir, LeftOut: current.leftOut}
	for _, name := range slices.Sorted(maps.Keys(current.env)) {
		layout.Env = append(layout.Env, name+"="+current.env[name])
	}
	for _, name := range slices.Sorted(maps.Keys(current.files)) {
		layout.Files = append(layout.Files, current.files[name])
	}
	return layout, nil
}

func shortened(text string) string {
	const most = 60
	if letters := []rune(strings.Join(strings.Fields(text), " ")); len(letters) > most {
		return string(letters[:most]) + "..."
	}
	return strings.Join(strings.Fields(text), " ")
}

// from starts a stage. Unless it builds on an earlier one, its base image is left out.
func (s *stage) from(in instruction, named map[string]*stage) (*stage, error) {
	_, parts, err := arguments(in.rest, s.lookup)
	parts = append(parts, "", "", "")
	base, earlier := named[strings.ToLower(parts[0])]
	next := *cmp.Or(base, s)
	next.env, next.args, next.files, next.leftOut = maps.Clone(next.env), maps.Clone(s.args), maps.Clone(next.files), slices.Clone(next.leftOut)
	if *s.copied += len(next.files); *s.copied > maxCopied {
		return &next, errTooMany
	}
	if strings.EqualFold(parts[1], "as") {
		named[strings.ToLower(parts[2])] = &next
	}
	if err == nil && !earlier {
		err = errLeftOut
	}
	return &next, err
}

func (s *stage) lookup(name string) string {
	return cmp.Or(s.env[name], s.args[name], s.inherited[name])
}

func (s *stage) absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	s.workdir = cmp.Or(s.workdir, "/")
	return path.Join(s.workdir, name)
}

func (s *stage) apply(in instruction) error {
	switch in.verb {
	case "WORKDIR":
		parts, err := words(in.rest, s.lookup)
		if err != nil || len(parts) == 0 {
			return cmp.Or(err, errors.New("it needs a folder"))
		}
		s.workdir = s.absolute(strings.Join(parts, " "))
		return s.makeFolder(s.workdir)
	case "ENV", "ARG":
		return s.set(in)
	case "COPY", "ADD":
		return s.copy(in)
	case "RUN":
		return s.run(in)
	case "CMD", "LABEL", "MAINTAINER", "EXPOSE", "STOPSIGNAL": // Harbor makes no use of these either.
		return nil
	case "USER", "ENTRYPOINT", "SHELL", "VOLUME", "HEALTHCHECK", "ONBUILD":
		return errLeftOut
	}
	return errors.New("there is no such instruction")
}

func (s *stage) set(in instruction) error {
	settings, err := words(in.rest, s.lookup)
	if err != nil {
		return err
	}
	if in.verb == "ENV" && len(settings) > 1 && !strings.Contains(settings[0], "=") {
		settings = []string{settings[0] + "=" + strings.Join(settings[1:], " ")}
	}
	for _, setting := range settings {
		switch name, value, given := strings.Cut(setting, "="); {
		case name == "" || !given && in.verb == "ENV":
			return fmt.Errorf("%.80q does not have the form NAME=value", setting)
		case in.verb == "ENV":
			s.env[name] = value
		case given:
			s.args[name] = value
		}
	}
	return nil
}

// run carries out a command that only makes folders and marks files as executable.
func (s *stage) run(in instruction) error {
	if strings.ContainsAny(strings.ReplaceAll(in.rest, "&&", ""), "&|;<>()`*?[{~") {
		return errLeftOut
	}
	var folders, programs []string
	for command := range strings.SplitSeq(in.rest, "&&") {
		parts, err := words(command, s.lookup)
		switch {
		case err != nil || len(parts) < 2:
			return errLeftOut
		case parts[0] == "mkdir":
			folders = append(folders, slices.DeleteFunc(parts[1:], func(part string) bool { return part == "-p" })...)
		case parts[0] == "chmod" && slices.Contains([]string{"+x", "a+x", "u+x", "755", "0755"}, parts[1]):
			programs = append(programs, parts[2:]...)
		default:
			return errLeftOut
		}
	}
	if slices.ContainsFunc(folders, func(name string) bool { return strings.HasPrefix(name, "-") }) ||
		slices.ContainsFunc(programs, func(name string) bool { return s.files[inImage(s.absolute(name))].Kind != sdk.Regular }) {
		return errLeftOut
	}
	for _, name := range programs {
		name = inImage(s.absolute(name))
		file := s.files[name]
		file.Mode = fs.FileMode(0o755)
		s.files[name] = file
	}
	for _, name := range folders {
		if err := s.makeFolder(s.absolute(name)); err != nil {
			return err
		}
	}
	return nil
}
