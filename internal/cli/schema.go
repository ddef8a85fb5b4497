package cli

import (
	"fmt"

	"seckill/graph"
)

type schemaCommand struct{}

func (schemaCommand) Run(host Host) error {
	_, err := fmt.Fprint(host.Stdout, graph.SDL())
	return err
}
