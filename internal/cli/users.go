package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"seckill/ent/user"
	"seckill/internal/account"
	"seckill/internal/app"
)

type usersCommand struct {
	Add      usersAddCommand      `cmd:"" help:"Make a user, such as the first operator."`
	Generate usersGenerateCommand `cmd:"" help:"Make test buyers, and print an access token for each."`
}

type usersAddCommand struct {
	Phone         string  `required:"" help:"Mobile number to log in with." placeholder:"NUMBER"`
	Role          string  `default:"buyer" help:"buyer, merchant or operator."`
	Nickname      *string `help:"Name that others see." placeholder:"NAME"`
	PasswordStdin bool    `required:"" help:"Read the password from the first line of standard input."`
}

func (c usersAddCommand) Run(ctx context.Context, host Host, settings app.Settings, log *slog.Logger) error {
	role := user.Role(strings.ToUpper(strings.TrimSpace(c.Role)))
	if user.RoleValidator(role) != nil {
		return errors.New("--role must be buyer, merchant or operator")
	}
	// Editors and PowerShell start a file with a byte order mark, which is no part of the password.
	lines := bufio.NewScanner(transform.NewReader(io.LimitReader(host.Stdin, 4096), unicode.BOMOverride(transform.Nop)))
	if !lines.Scan() {
		return errors.New("--password-stdin: standard input is empty")
	}
	return withApp(ctx, settings, app.AddingUsers, log, func(a *app.App) error {
		added, err := a.Accounts.Add(ctx, account.Registration{Phone: c.Phone, Password: lines.Text(), Nickname: c.Nickname}, role)
		if err == nil {
			host.printf("Added %s %s with id %s.\n", strings.ToLower(string(role)), *added.Phone, added.ID)
		}
		return err
	})
}

type usersGenerateCommand struct {
	Count int `required:"" help:"How many buyers to make, up to 1,000,000. They stay in the database, and their tokens last 15 minutes." placeholder:"N"`
}

func (c usersGenerateCommand) Run(ctx context.Context, host Host, settings app.Settings, log *slog.Logger) error {
	return withApp(ctx, settings, app.Signing, log, func(a *app.App) error {
		buyers, err := a.Accounts.Generate(ctx, c.Count, nil)
		tokens := make([]string, len(buyers))
		for i, buyer := range buyers {
			tokens[i] = buyer.Access
		}
		if err == nil {
			_, err = fmt.Fprintln(host.Stdout, strings.Join(tokens, "\n"))
		}
		return err
	})
}
