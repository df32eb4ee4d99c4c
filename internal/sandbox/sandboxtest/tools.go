package sandboxtest

import (
	"testing"

	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/scenario"
)

// testTools runs the real programs of the image under the default limits.
func testTools(t *testing.T, s suite) {
	shared := s.start(t, sandbox.Spec{Base: s.stage(t, []scenario.File{
		{Path: "repo/.git/HEAD", Data: []byte("ref: refs/heads/main\n")},
		{Path: "repo/.git/objects/info/packs", Data: []byte("\n")},
		{Path: "repo/.git/refs/heads/.keep"},
		{Path: "repo/sum.ts", Data: []byte("const sum = (a: number, b: number): number => a + b;\nconsole.log(sum(2, 3));\n")},
	})})
	for name, c := range map[string]struct{ script, want string }{
		"Git":        {"cd repo; git add .; git commit -qm First; git clone -q . ../clone; git -C ../clone log --format=%s; git fsck --strict", "First"},
		"TypeScript": {"esbuild --log-level=error repo/sum.ts | node", "5"},
		"Python": {
			python("import multiprocessing, sqlite3, tomllib, unittest\nwith multiprocessing.Pool(2) as pool: print(pool.map(abs, [-1]), tomllib.loads('a = 1'))"),
			"[1] {'a': 1}",
		},
		"SQLite":      {"sqlite3 data.db 'pragma journal_mode=wal; create table t(a); insert into t values (7); select a from t'", "wal\n7"},
		"objdump":     {"objdump -d /usr/bin/true | grep -c 'section .text'", "1"},
		"the rest":    {"for tool in jq openssl ps file less xxd rg diff patch gawk tar gzip strings; do command -v $tool >/dev/null || echo $tool; done", ""},
		"no compiler": {"command -v cc gcc clang || true", ""},
	} {
		t.Run(name, func(t *testing.T) { shared.in(t).expect(c.script, c.want) })
	}

	t.Run("PostgreSQL across two sandboxes", func(t *testing.T) {
		sockets, remove, err := s.backend.NewSocketDir()
		must(t, err)
		t.Cleanup(remove)
		server := s.start(t, sandbox.Spec{Sockets: sockets, ServesSockets: true})
		server.run("cp -r /usr/share/inquest/pgdata data; chmod 700 data; pg_ctl -D data -l log -w start")
		client := s.start(t, sandbox.Spec{Sockets: sockets, Env: []string{"PGHOST=/run/service", "PGUSER=postgres"}})
		client.expect(`psql -qAt -c "create table t as select 'é' a" -c "select a, length(a) from t"`, "é|1")
		client.refuse("rm /run/service/.s.PGSQL.5432", "Read-only file system")
		client.refuse("touch /run/service/planted", "Read-only file system")
		client.expect("pgrep -c postgres || true; ls", "0")
		server.expect("pg_dump -h /run/service -U postgres | grep -c é", "1")
	})
}
