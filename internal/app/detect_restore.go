package app

import (
	"context"
	"errors"
)

var errOtherDatabase = errors.New("this is not the database that the shop last ran on. If it replaces that one for good, " +
	"run `seckill adopt restore`. If the original lives on, run `seckill adopt copy`")

// checkPins stops the instance if the database has been replaced or adopted while it ran.
func (a *App) checkPins(ctx context.Context) error {
	location, err := a.DB.Location(ctx)
	if err != nil {
		return err
	}
	if location != a.pins[pinLocation] {
		a.halt(settingError("database-url", errOtherDatabase))
		return nil
	}
	stored, err := a.DB.Settings(ctx)
	for name, value := range a.pins {
		if err == nil && stored[name] != value {
			a.halt(errors.New("`seckill adopt` has changed the shop while this instance ran; start it again with the shop's settings"))
		}
	}
	return err
}
