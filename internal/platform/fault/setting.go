package fault

import (
	"fmt"
	"strings"
)

// Setting blames a flag. It names its variable too, as either may be where the value came from.
func Setting(flag string, err error) error {
	return fmt.Errorf("--%s (SECKILL_%s): %w", flag, strings.ToUpper(strings.ReplaceAll(flag, "-", "_")), err)
}
