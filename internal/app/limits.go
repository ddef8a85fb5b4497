package app

import (
	"errors"
	"fmt"

	"seckill/graph/executor"
	"seckill/internal/guard/limit"
	"seckill/internal/platform/fault"
)

// GuardSettings bound what callers may ask of an instance.
type GuardSettings struct {
	BuyerRate      int      `default:"20" help:"Calls a second for each signed-in user. 0 is no limit."`
	KeyRate        int      `default:"100" help:"Calls a second for each API key. 0 is no limit."`
	IPRate         int      `name:"ip-rate" default:"1000" help:"Calls a second without a session from each address. 0 is no limit."`
	TrustedProxies []string `default:"127.0.0.0/8,::1" help:"Addresses and CIDR ranges whose X-Forwarded-For is believed, separated by commas. They replace the default, which is loopback."`
	Capacity       int      `default:"2048" help:"Most calls in progress; further ones are told BUSY. 0 is no limit."`
}

func (a *App) openGuard(secret string) (*executor.Guard, error) {
	s := a.Settings.GuardSettings
	errRate := fmt.Errorf("must be between 1 and %d, or 0 for no limit", limit.MaxRate)
	switch proxies, err := limit.ParseProxies(s.TrustedProxies); {
	case err != nil:
		return nil, fault.Setting("trusted-proxies", err)
	case s.BuyerRate < 0 || s.BuyerRate > limit.MaxRate:
		return nil, fault.Setting("buyer-rate", errRate)
	case s.KeyRate < 0 || s.KeyRate > limit.MaxRate:
		return nil, fault.Setting("key-rate", errRate)
	case s.IPRate < 0 || s.IPRate > limit.MaxRate:
		return nil, fault.Setting("ip-rate", errRate)
	case s.Capacity < 0:
		return nil, fault.Setting("capacity", errors.New("must be positive, or 0 for no limit"))
	default:
		return &executor.Guard{
			Limits:   limit.New(a.Redis, secret, s.BuyerRate, s.IPRate).WithKeyRate(a.Redis, s.KeyRate),
			Capacity: limit.NewCapacity(s.Capacity), Proxies: proxies,
		}, nil
	}
}
