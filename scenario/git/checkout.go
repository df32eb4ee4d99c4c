package git

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/inquest-eval/inquest/scenario"
)

const configFormat = `[core]
	repositoryformatversion = 0
	filemode = true
	bare = false
	logallrefupdates = true
[user]
	name = "%s"
	email = "%s"
`

var configEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// Checkout returns a branch's files and a complete .git folder, all below dir. It holds what the
// branches and tags reach and nothing else, not even the order in which that was made. Commits
// made in it are the user's. The files share their data with the edits, but do not keep the
// repository in memory.
func (r *Repo) Checkout(dir, branch string, user Signature) []scenario.File {
	head, ok := r.refs["refs/heads/"+branch]
	if !ok {
		panic(fmt.Sprintf("git: there is no branch %q to check out", branch))
	}
	if dir = path.Clean(dir) + "/"; dir == "./" {
		dir = ""
	}

	files := make([]scenario.File, 0, head.commit.FileCount()+len(r.refs)+5)
	// The entries carry no file times, so git compares contents until it can rewrite the index.
	staged := index.Index{Version: 2}
	head.commit.root.walk(dir, func(path string, file *node) {
		files = append(files, scenario.File{Path: path, Data: file.data, Executable: file.mode == executableMode})
		staged.Entries = append(staged.Entries, &index.Entry{
			Name: path[len(dir):],
			Hash: plumbing.Hash(file.id),
			Mode: filemode.FileMode(file.mode),
			Size: uint32(len(file.data)),
		})
	})
	var encoded bytes.Buffer
	mustEncode(index.NewEncoder(&encoded).Encode(&staged))

	add := func(name string, data []byte) {
		files = append(files, scenario.File{Path: dir + ".git/" + name, Data: data})
	}
	add("HEAD", fmt.Appendf(nil, "ref: refs/heads/%s\n", branch))
	add("config", fmt.Appendf(nil, configFormat, configEscapes.Replace(user.Name), configEscapes.Replace(user.Email)))
	add("index", bytes.Clone(encoded.Bytes()))

	// Loose refs, unlike packed ones, bring the refs folder with them, which git insists on.
	var refs []ref
	for _, name := range slices.Sorted(maps.Keys(r.refs)) {
		refs = append(refs, r.refs[name])
		add(name, fmt.Appendf(nil, "%s\n", r.refs[name].id))
	}
	checksum, pack, packIndex := writePack(refs)
	add("objects/pack/pack-"+checksum.String()+".idx", packIndex)
	add("objects/pack/pack-"+checksum.String()+".pack", pack)
	return files
}

// mustEncode checks an encoder that writes well-formed values to memory, and so cannot fail.
func mustEncode(err error) {
	if err != nil {
		panic(fmt.Sprintf("git: encoding an index: %v", err))
	}
}
