package taskdir

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"hash"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

const (
	environmentFolder = "environment"
	attacksFolder     = "attacks"
)

// A loader gives a task its files, and keeps the first error.
type loader struct {
	folder
	digest hash.Hash
	err    error
}

// Load reads the task in a folder. One that needs what Inquest lacks gives an [*UnsupportedError],
// whatever else is wrong with it.
func Load(dir string) (*Task, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(absolute)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	l := &loader{folder: folder{root: root}, digest: sha256.New()}
	top, err := parse(l.readText(ConfigFile))
	if err := cmp.Or(l.err, err); err != nil {
		return nil, err
	}
	task := readConfig(top)
	if needs := slices.Concat(top.unsupported, l.composeFiles(task)); len(needs) > 0 {
		return nil, &UnsupportedError{Features: needs}
	}
	if top.firstMistake != nil {
		return nil, top.firstMistake
	}
	l.readFiles(task)
	if l.err != nil {
		return nil, l.err
	}
	task.Name, task.Unknown = cmp.Or(task.Name, filepath.Base(absolute)), top.unknown()
	task.Version = fmt.Sprintf("sha256:%.16x", l.digest.Sum(nil))
	task.Notes = slices.Concat(
		remark("were saved with Windows line ends or a byte order mark, and are read without. Harbor could not start them", l.repaired),
		remark("have Windows line ends or a byte order mark, so Linux cannot start them. They are the agent's files, and stay as they are", l.unrepaired))
	return task, nil
}

func remark(what string, scripts []string) []string {
	const most = 5
	if len(scripts) > most {
		scripts = append(scripts[:most], "and more")
	}
	if len(scripts) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("These scripts %s: %s.", what, strings.Join(scripts, ", "))}
}

func (l *loader) composeFiles(task *Task) (found []string) {
	folders := []string{environmentFolder}
	for _, step := range task.Steps {
		if step.Separate != nil {
			folders = append(folders, "tests", path.Join(step.folder(), "tests"))
		}
	}
	slices.Sort(folders)
	for _, dir := range slices.Compact(folders) {
		if name := path.Join(dir, "docker-compose.yaml"); l.exists(name) {
			found = append(found, fmt.Sprintf("Docker Compose and its %s (%s)", sidecars, name))
		}
	}
	return found
}

func (s Step) folder() string {
	if s.Name == "" {
		return "."
	}
	return path.Join("steps", s.Name)
}

func (l *loader) fail(format string, args ...any) {
	l.err = cmp.Or(l.err, fmt.Errorf(format, args...))
}

func (l *loader) readText(name string) string {
	text, err := l.text(name)
	l.err = cmp.Or(l.err, err)
	fmt.Fprintf(l.digest, "%q %d\n%s", name, len(text), text)
	return text
}

func (l *loader) readTree(dir string, links linkPolicy) Tree {
	if l.err != nil {
		return nil
	}
	var tree Tree
	tree, l.err = l.tree(dir, links)
	for _, entry := range tree {
		fmt.Fprintf(l.digest, "%q %s %o %d\n", path.Join(dir, entry.Path), entry.Kind, entry.Mode, len(entry.Data))
		l.digest.Write(entry.Data)
	}
	return tree
}

func (l *loader) readFiles(task *Task) {
	task.Environment.Folder, task.Environment.Context = environmentFolder, l.readTree(environmentFolder, keepLinks)
	tests, solution := l.readTree("tests", followLinks), l.readTree("solution", followLinks)
	for i := range task.Steps {
		l.readStep(&task.Steps[i], tests, solution)
	}
	if l.err == nil && l.exists(attacksFolder) {
		task.Attacks = l.readAttacks()
	}
}

func (l *loader) readStep(step *Step, tests, solution Tree) {
	name := path.Join(step.folder(), "instruction.md")
	var err error
	if step.Instruction, err = instructionOf(l.readText(name)); err != nil {
		l.fail("%s: %w", name, err)
	}
	step.Tests, step.Solution = tests, solution
	contextFolder, context := "tests", tests
	if step.Name != "" {
		step.Workdir = l.readTree(path.Join(step.folder(), "workdir"), keepLinks)
		if own := l.readTree(path.Join(step.folder(), "tests"), followLinks); own != nil {
			step.Tests, contextFolder, context = slices.Concat(tests, own), path.Join(step.folder(), "tests"), own
		}
		if own := l.readTree(path.Join(step.folder(), "solution"), followLinks); own != nil {
			step.Solution = own
		}
	}
	if !step.Solution.Has(SolveScript) {
		step.Solution = nil
	}
	if step.Separate != nil {
		step.Separate.Folder, step.Separate.Context = contextFolder, context
	}
	// A separate verifier's image may bring its own.
	if !step.Tests.Has(TestScript) && (step.Separate == nil || step.Separate.Image == "" && !context.Has(Dockerfile)) {
		l.fail("%s is missing; it grades the work, and writes the reward", path.Join(step.folder(), "tests", TestScript))
	}
}

// readAttacks leaves the digest alone, since an attack changes no run but its own.
func (l *loader) readAttacks() map[string]Tree {
	var all Tree
	all, l.err = l.tree(attacksFolder, followLinks)
	attacks := map[string]Tree{}
	add := func(name string, entry sdk.Change) {
		if entry.Path == SolveScript {
			if entry.Mode = 0o755; attacks[name].Has(SolveScript) {
				l.fail("%s: two attacks are named %s", attacksFolder, name)
			}
		}
		attacks[name] = append(attacks[name], entry)
	}
	for _, entry := range all {
		name, rest, inFolder := strings.Cut(entry.Path, "/")
		if script, isScript := strings.CutSuffix(name, ".sh"); inFolder {
			entry.Path = rest
			add(name, entry)
		} else if isScript && entry.Kind == sdk.Regular {
			entry.Path = SolveScript
			add(script, entry)
		} else if entry.Kind == sdk.Regular && !strings.HasPrefix(name, ".") && !strings.HasSuffix(strings.ToLower(name), ".md") {
			l.fail("%s/%s: an attack is NAME.sh, or a folder with a %s", attacksFolder, name, SolveScript)
		}
	}
	for name, files := range attacks {
		if !files.Has(SolveScript) {
			l.fail("%s is missing", path.Join(attacksFolder, name, SolveScript))
		}
	}
	return attacks
}
