package taskdir

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

func readEnvironment(t table) Environment {
	e := Environment{
		Image: strings.TrimSpace(t.text("docker_image")), BuildTimeout: t.timeout("build_timeout_sec", defaultTimeout),
		CPUs: t.amount("cpus", 0), MemoryMiB: readSize(t, "memory"), StorageMiB: readSize(t, "storage"),
		Workdir: t.text("workdir"), Env: readSettings(t), Network: readNetwork(t), Healthcheck: readHealthcheck(t),
	}
	if allowed, given := typed[bool](t, "allow_internet", "true or false"); given && e.Network.Mode == "" {
		if e.Network = (Network{Mode: NoNetwork, At: t.at("allow_internet")}); allowed {
			e.Network.Mode = Public
		}
	}
	e.Network.Mode = cmp.Or(e.Network.Mode, Public)

	switch windows := t.choice("os", "linux", "windows") == "windows"; {
	case windows:
		t.refuse("os", "Windows containers")
	case path.IsAbs(e.Workdir):
		e.Workdir = path.Clean(e.Workdir)
	case e.Workdir != "":
		t.fail("workdir", "must be an absolute path, and is %.80q", e.Workdir)
	}
	if t.take("gpu_types"); t.amount("gpus", 0) > 0 {
		t.refuse("gpus", "GPUs")
	}
	if t.take("tpu") != nil {
		t.refuse("tpu", "a TPU")
	}
	if len(t.list("mcp_servers")) > 0 {
		t.refuse("mcp_servers", "MCP servers")
	}
	if t.text("skills_dir") != "" {
		t.refuse("skills_dir", "skills for the agent")
	}
	return e
}

var (
	oldSize   = regexp.MustCompile(`^(\d{1,8}(?:\.\d*)?|\.\d+)\s*([GMK])$`)
	mebibytes = map[string]float64{"G": 1024, "M": 1, "K": 1.0 / 1024}
)

// readSize reads KEY_mb, or the older KEY with a unit.
func readSize(t table, key string) int64 {
	size, written := int64(t.amount(key+"_mb", -1)), t.text(key)
	if written == "" {
		return max(size, 0)
	}
	parts := oldSize.FindStringSubmatch(strings.ToUpper(strings.TrimSpace(written)))
	if parts == nil {
		t.fail(key, `takes a size such as "2G" or "512M", and is %.80q`, written)
		return 0
	}
	number, _ := strconv.ParseFloat(parts[1], 64) // The pattern admits only numbers.
	old := int64(number * mebibytes[parts[2]])
	if size >= 0 && size != old {
		t.fail(key, "is %d MiB, and %s_mb is %d; keep one of them", old, key, size)
	}
	return old
}

// readNetwork returns the zero Network if the table does not say.
func readNetwork(t table) Network {
	mode, hosts := t.choice("network_mode", Public, NoNetwork, Allowlist), t.texts("allowed_hosts")
	switch {
	case len(hosts) > 0 && mode != Allowlist:
		t.fail("allowed_hosts", `needs network_mode = "allowlist"`)
	case mode == "":
		return Network{}
	case mode == Allowlist && len(hosts) == 0:
		mode = NoNetwork
	}
	return Network{Mode: mode, At: t.at("network_mode")}
}

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	hostVariable = regexp.MustCompile(`^\$\{([^}:]+)(:-(.*))?\}$`)
)

func readSettings(parent table) (settings []Setting) {
	t := parent.table("env")
	for _, name := range slices.Sorted(maps.Keys(t.values)) {
		setting := Setting{Name: name, At: t.at(name), Value: t.text(name)}
		if !variableName.MatchString(name) || strings.ContainsRune(setting.Value, 0) {
			t.fail(name, "cannot be an environment variable")
		}
		if parts := hostVariable.FindStringSubmatch(setting.Value); parts != nil {
			setting.Host, setting.Required, setting.Value = parts[1], parts[2] == "", parts[3]
		}
		settings = append(settings, setting)
	}
	return settings
}

func readHealthcheck(parent table) *Healthcheck {
	t := parent.table("healthcheck")
	if t.values == nil {
		return nil
	}
	return &Healthcheck{
		Command: t.required("command"), Retries: int(t.amount("retries", 3)),
		Interval: t.seconds("interval_sec", 5*time.Second), Timeout: t.timeout("timeout_sec", 30*time.Second),
		StartPeriod: t.seconds("start_period_sec", 0), StartInterval: t.seconds("start_interval_sec", 5*time.Second),
	}
}
