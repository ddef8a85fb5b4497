package cli

import (
	"fmt"

	"seckill/graph"
)

type schemaCommand struct{}

func (schemaCommand) Run() error {
	_, err := fmt.Print(graph.SDL())
	return err
}
