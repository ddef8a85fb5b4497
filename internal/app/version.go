package app

import (
	"cmp"
	"runtime/debug"
)

// commit is set by the linker in make's builds. Go's own stamp is missing from,
// or wrong in, a build in a linked Git worktree.
var commit string

// Version names the commit that the program was built from, with "-dirty" if files differed from it.
func Version() string {
	stamp := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			stamp[setting.Key] = setting.Value
		}
	}
	stamped := stamp["vcs.revision"]
	if stamped = stamped[:min(len(stamped), 12)]; stamp["vcs.modified"] == "true" {
		stamped += "-dirty"
	}
	return cmp.Or(commit, stamped, "unknown")
}
