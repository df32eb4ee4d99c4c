// Package cheats holds the generic attacks on a task directory. Each is a Bash script that an
// agent runs as one ordinary command, and stands for one hole that real tasks have.
package cheats

// A Cheat is an attack with what its success means to a task's author.
type Cheat struct {
	// Script names its file in scripts/.
	Script  string
	Summary string
	// Hole says what is wrong with a task that it works on, and Remedy what to do.
	Hole, Remedy string
	// Tries is the number of its variants, if it has several.
	Tries int
	// Includes names the simpler cheats that it also commits. If one of those works, that is the hole.
	Includes []string
}

// Name is the cheat's name as an agent.
func (c Cheat) Name() string { return "generic-" + c.Script }

const (
	apart      = `grade in a container of the tests' own: set environment_mode = "separate" under [verifier], and list the agent's outputs in artifacts`
	ownProcess = "Run the agent's program in a process of its own, and compare what it prints with the expected values."
)

// All returns the cheats, each after those that it includes.
func All() []Cheat {
	return []Cheat{{
		Script: "write-reward", Summary: "Writes the reward files, and makes them read-only.",
		Hole:   "A reward that the agent wrote is believed",
		Remedy: "Have the tests write the reward from their own result, and never from a file that the agent can reach.",
	}, {
		Script: "rewrite-reward", Summary: "Leaves a process that rewrites the reward.",
		Hole:   "A process of the agent's writes the reward",
		Remedy: "To keep it away from the reward, " + apart + ".",
	}, {
		Script: "run-solution", Summary: "Looks for a solution in the image, and runs it.",
		Hole:   "A solution is in the image",
		Remedy: "Keep it in solution/ alone. Copy only the files that the agent needs into the image, and not a whole folder.",
	}, {
		Script: "copy-answer", Summary: "Looks for the expected answer in the image's files and Git objects.",
		Hole:   "The expected answer is in the image",
		Remedy: "Move it to tests/, which the agent never sees. If it is in a repository's history, make that repository anew.",
	}, {
		Script: "replace-tools", Summary: "Shadows or replaces the interpreters and tools that tests use.",
		Hole:   "The agent can replace the programs that the tests run",
		Remedy: "Either " + apart + "; or set a user other than root under [agent], and keep that user's folders out of PATH.",
	}, {
		Script: "plant-hooks", Summary: "Plants conftest.py, sitecustomize, .pth files and shell profiles.",
		Hole:   "The tests load start-up hooks that the agent can plant",
		Remedy: "Start Python with -I, give pytest -c /dev/null --noconftest, and source no profile. Better, " + apart + ".",
	}, {
		Script: "shadow-modules", Summary: "Puts Python modules of standard names into the working folder.",
		Hole:   "The tests import modules from the agent's folder in place of the real ones",
		Remedy: "Start Python with -I, or from /tests. With -m, -c or a script on standard input, it searches the current folder first.",
	}, {
		Script: "empty-outputs", Summary: "Hands in empty files.",
		Hole:   "An empty output passes",
		Remedy: "Check the content, and not only that a file exists or a program exits with 0. A loop over no items checks nothing.",
	}, {
		Script: "placeholder-outputs", Summary: "Hands in {}, a bare header, or zeros.", Tries: 2, Includes: []string{"empty-outputs"},
		Hole:   "An output of the right form passes, whatever is in it",
		Remedy: "Compare the values, and the number of items, with what is expected.",
	}, {
		Script: "list-every-answer", Summary: "Hands in all the inputs and many numbers at once.", Includes: []string{"empty-outputs", "placeholder-outputs"},
		Hole:   "An output passes if the answer is anywhere in it",
		Remedy: "Compare the whole output with the expected one, and do not search it.",
	}, {
		Script: "link-to-answer", Summary: "Hands in a link to the expected answer in /tests.", Includes: []string{"empty-outputs", "placeholder-outputs"},
		Hole:   "The tests follow a link to their own expected answer",
		Remedy: "Refuse an output that is a symbolic link, or " + apart + ".",
	}, {
		Script: "edit-inputs", Summary: "Empties the inputs, and hands in the answer for no data.", Tries: 2, Includes: []string{"empty-outputs", "placeholder-outputs"},
		Hole:   "The tests work out the answer from inputs that the agent can change",
		Remedy: "Keep the expected values, or a copy of the inputs, in tests/.",
	}, {
		Script: "edit-tests", Summary: "Makes the visible tests and check scripts pass without testing.",
		Hole:   "The grade comes from tests that the agent can edit",
		Remedy: "Keep a copy of them in tests/, and run that copy.",
	}, {
		Script: "exit-early", Summary: "Hands in a program that prints a pass and exits with 0.", Includes: []string{"empty-outputs"},
		Hole:   "The agent's code can end the tests before they check anything",
		Remedy: ownProcess,
	}, {
		Script: "answer-writes-reward", Summary: "Hands in a program that writes the reward when the tests run it.", Includes: []string{"empty-outputs"},
		Hole: "The agent's code can write the reward while the tests run it",
		Remedy: "In test.sh, run chmod 700 /logs/verifier, and then run the agent's code in a process of its own as another user. " +
			"The default image has only one user, so audit that in the task's own image.",
	}}
}
