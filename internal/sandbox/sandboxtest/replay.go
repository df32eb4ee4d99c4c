package sandboxtest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// snapshot prints a workspace without the guest's help. It opens up what it cannot read, after
// noting the mode, so it must be the last thing to run.
var snapshot = python(`
import os, stat
def walk(path):
    for name in sorted(os.listdir()):
        mode = os.lstat(name).st_mode
        print(path + name, oct(mode), end=" ")
        if stat.S_ISLNK(mode):
            print(os.readlink(name))
        elif stat.S_ISDIR(mode):
            if mode & 0o500 != 0o500: os.chmod(name, 0o700)
            print()
            os.chdir(name); walk(path[-50:] + name[:20] + "/"); os.chdir("..")
        elif stat.S_ISREG(mode):
            if not mode & 0o400:
                os.chmod(name, 0o400); print(open(name).read()); os.chmod(name, mode)
            else:
                print(open(name).read())
walk("")`)

// testReplay checks that collected changes, applied to a fresh sandbox, rebuild the workspace.
func testReplay(t *testing.T, s suite) {
	replay := func(t *testing.T, turns []string) {
		original, replica := s.sample(t), s.sample(t)
		for _, turn := range turns {
			original.try(turn)
			must(t, replica.Apply(t.Context(), original.collect().Changes))
		}
		replica.expectChanges()
		if diff := cmp.Diff(original.run(snapshot), replica.run(snapshot)); diff != "" {
			t.Errorf("after\n%s\nthe workspaces differ (-original +replica):\n%s", strings.Join(turns, "\n"), diff)
		}
	}
	t.Run("paths beyond PATH_MAX", func(t *testing.T) {
		replay(t, []string{python("import os\nfor i in range(900): os.mkdir('d' * 12); os.chdir('d' * 12); print(i, file=open('f', 'w'))")})
	})
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("random ", seed), func(t *testing.T) { replay(t, randomTurns(rand.New(rand.NewPCG(seed, 0)))) })
	}
}

// randomTurns works on few names, so that operations collide. Many fail, which does no harm.
func randomTurns(random *rand.Rand) []string {
	paths := []string{"README", "src", "src/main.txt", "src/lib", "src/lib/util.txt", "src/a", "a", "a/b", "a/lib", "b"}
	operations := []string{
		"[ -p $1 ] || echo $3 >$1", "[ -p $1 ] || echo $3 >>$1", "mkdir -p $1", "rm -rf $1", "rm -rf $1; mkdir $1", "rm -rf $1; echo $3 >$1",
		"mv -T $1 $2", "cp -a $1 $2", "ln $1 $2", "ln -s $1 $2", "mkfifo $1", "chmod 0 $1", "chmod 750 $1", "chmod u+rwx,+t $1", "touch $1",
	}
	turns := make([]string, 12)
	for i := range turns {
		for range 1 + random.IntN(5) {
			turns[i] += fmt.Sprintf("set %s %s %d; %s\n",
				paths[random.IntN(len(paths))], paths[random.IntN(len(paths))], random.IntN(3), operations[random.IntN(len(operations))])
		}
	}
	return turns
}
