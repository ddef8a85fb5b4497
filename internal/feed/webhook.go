package feed

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/milestone"
	"seckill/ent/orderevent"
	"seckill/ent/user"
	"seckill/ent/webhook"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/platform/text"
)

const (
	maxWebhooks = 5
	secretSize  = 32
)

// mayReceive is true of a user who could read the feed through the API.
var mayReceive = user.And(user.RoleNEQ(user.RoleBuyer), user.Suspended(false))

// Webhook is an endpoint, and how far it is behind its feed.
type Webhook struct {
	*ent.Webhook
	Cursor    Cursor
	LagEvents int64
	// Lag is the age of the oldest event that the endpoint has not accepted.
	Lag time.Duration
}

// CreateWebhook registers an endpoint. The server will call wherever it points,
// private networks included, which is why only operators may.
func (s *Service) CreateWebhook(ctx context.Context, by access.Caller, merchant uuid.UUID, address string, after *string, saleEvents bool) (*Webhook, error) {
	address, err := checkURL(address)
	if err != nil {
		return nil, err
	}
	from, err := s.progressAt(ctx, merchant, after)
	if !isGiven(after) {
		from, err = s.head(ctx, merchant)
	}
	if err != nil {
		return nil, err
	}

	var created *ent.Webhook
	err = s.db.Write(ctx, func(tx *ent.Tx) (err error) {
		if err := s.checkRoom(ctx, tx, merchant, address); err != nil {
			return err
		}
		if saleEvents {
			// An older instance would neither write milestones nor deliver them in their turn.
			if err := s.db.RequireFormat(); err != nil {
				return err
			}
		}
		created, err = tx.Webhook.Create().SetMerchantID(merchant).SetCreatedBy(by.User).SetURL(address).
			SetSecret(newSecret()).SetSaleEvents(saleEvents).SetMilestone(from.milestone).
			SetPosition(from.position).SetMessageEnd(from.position).SetCreatedAt(s.db.Now()).SetDueAt(s.db.Now()).Save(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.describe(ctx, created)
}

func newSecret() string {
	secret := make([]byte, secretSize)
	_, _ = rand.Read(secret)
	return "whsec_" + base64.StdEncoding.EncodeToString(secret)
}

// RotateSecret gives a webhook a new secret. The one in use goes on signing beside it for secretOverlap. Within
// that time, another rotation replaces only the new one, so that a call whose reply was lost can be repeated.
func (s *Service) RotateSecret(ctx context.Context, id uuid.UUID) (*Webhook, error) {
	var hook *ent.Webhook
	err := s.db.Write(ctx, func(tx *ent.Tx) (err error) {
		if hook, err = tx.Webhook.Query().Where(webhook.ID(id), store.ForUpdate()).Only(ctx); err != nil {
			return err
		}
		update, now := hook.Update().SetSecret(newSecret()), s.db.Now()
		if hook.RotatedAt == nil || now.Sub(*hook.RotatedAt) >= secretOverlap {
			update.SetPreviousSecret(hook.Secret).SetRotatedAt(now)
		}
		hook, err = update.Save(ctx)
		return err
	})
	if err != nil {
		return nil, orMissing(err)
	}
	return s.describe(ctx, hook)
}

// Disabled reports whether the endpoint has said that it is gone.
func (w *Webhook) Disabled() bool { return w.DueAt.Equal(never) }

// checkRoom locks the merchant, so that two calls cannot both take the last place.
func (s *Service) checkRoom(ctx context.Context, tx *ent.Tx, merchant uuid.UUID, address string) error {
	if _, err := store.RealUsers(tx.User).Where(user.ID(merchant), mayReceive, store.ForUpdate()).OnlyID(ctx); ent.IsNotFound(err) {
		return fault.Missing("merchantId", "merchant")
	} else if err != nil {
		return err
	}
	taken, err := tx.Webhook.Query().Where(webhook.MerchantID(merchant)).Select(webhook.FieldURL).Strings(ctx)
	switch {
	case slices.Contains(taken, address):
		return fault.Invalid("url", "DUPLICATE", "is a webhook of this merchant already; rotateWebhookSecret gives it a new secret")
	case len(taken) >= maxWebhooks:
		return fault.Because(fault.LimitReached, "TOO_MANY", "The merchant has {max} webhooks. Delete one first.", maxWebhooks)
	default:
		return err
	}
}

func checkURL(typed string) (string, error) {
	typed, err := text.Line("url", typed, text.MaxURL)
	if err != nil {
		return "", err
	}
	address, err := url.Parse(typed)
	if err != nil || address.Hostname() == "" || (address.Scheme != "https" && address.Scheme != "http") {
		return "", fault.Invalid("url", "BAD_URL", "must be a full address that starts with https://")
	}
	address.Host = strings.ToLower(address.Host)
	ip, _ := netip.ParseAddr(address.Hostname())
	port, _ := strconv.Atoi(address.Port())
	switch {
	case address.Scheme == "http" && address.Hostname() != "localhost" && !ip.IsLoopback():
		return "", fault.Invalid("url", "NOT_HTTPS", "must start with https://; plain http is only for localhost and loopback addresses")
	case address.User != nil:
		return "", fault.Invalid("url", "BAD_URL", "must not hold a user name or password; the signature shows who is calling")
	case address.Port() != "" && (port < 1 || port > 65535):
		return "", fault.Invalid("url", "BAD_URL", "must have a port between 1 and 65535")
	case address.Fragment != "" || strings.Contains(address.RawQuery, " "):
		return "", fault.Invalid("url", "BAD_URL", "must have # written as %23, and a space as %20")
	default:
		return address.String(), nil
	}
}

// DeleteWebhook ends the deliveries to an endpoint.
func (s *Service) DeleteWebhook(ctx context.Context, id uuid.UUID) (*uuid.UUID, error) {
	err := s.db.Write(ctx, func(tx *ent.Tx) error { return tx.Webhook.DeleteOneID(id).Exec(ctx) })
	if err != nil {
		return nil, orMissing(err)
	}
	return &id, nil
}

// Replay moves a webhook to a cursor. A delivery under way keeps its lease, so
// that no two requests overlap, but no longer counts: see sender.record.
func (s *Service) Replay(ctx context.Context, caller access.Caller, id uuid.UUID, after *string) (*Webhook, error) {
	hook, err := s.db.Webhook.Get(ctx, id)
	if err != nil {
		return nil, orMissing(err)
	}
	if !caller.Manages(hook.MerchantID) {
		return nil, errNoWebhook
	}
	from, err := s.progressAt(ctx, hook.MerchantID, after)
	if err != nil {
		return nil, err
	}
	err = s.db.Write(ctx, func(tx *ent.Tx) (err error) {
		hook, err = tx.Webhook.UpdateOneID(id).
			SetPosition(from.position).SetMessageEnd(from.position).SetMilestone(from.milestone).AddReplays(1).SetFailures(0).Save(ctx)
		if err != nil || hook.Lease != nil {
			return err
		}
		return tx.Webhook.UpdateOneID(id).SetDueAt(s.db.Now()).Exec(ctx)
	})
	if err != nil {
		return nil, orMissing(err)
	}
	return s.describe(ctx, hook)
}

var errNoWebhook = fault.Missing("id", "webhook of yours")

func orMissing(err error) error {
	if ent.IsNotFound(err) {
		return errNoWebhook
	}
	return err
}

// Webhooks returns those of the named merchant, or else the caller's. An operator who names none gets all.
func (s *Service) Webhooks(ctx context.Context, caller access.Caller, named *uuid.UUID) ([]*Webhook, error) {
	merchant, err := s.merchant(ctx, caller, named)
	if err != nil {
		return nil, err
	}
	query := s.db.Webhook.Query()
	if named != nil || caller.RequireOperator() != nil {
		query.Where(webhook.MerchantID(merchant))
	}
	rows, err := query.Order(webhook.ByCreatedAt(), webhook.ByID()).All(ctx)
	hooks := make([]*Webhook, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		hooks[i], err = s.describe(ctx, rows[i])
	}
	return hooks, err
}

func (s *Service) describe(ctx context.Context, hook *ent.Webhook) (*Webhook, error) {
	around, err := s.db.OrderEvent.Query().
		Where(orderevent.MerchantID(hook.MerchantID), orderevent.PositionIn(hook.Position, hook.Position+1)).All(ctx)
	if err != nil {
		return nil, err
	}
	described := &Webhook{Webhook: hook, Cursor: Cursor{merchant: hook.MerchantID}}
	for _, event := range around {
		if event.Position == hook.Position {
			described.Cursor = CursorOf(event)
		} else {
			described.Lag = max(0, s.db.Since(event.At))
		}
	}
	head, err := s.head(ctx, hook.MerchantID)
	if described.LagEvents = head.position - hook.Position; err != nil || !hook.SaleEvents {
		return described, err
	}
	described.LagEvents += head.milestone - hook.Milestone
	milestones, err := s.db.Milestone.Query().
		Where(milestone.MerchantID(hook.MerchantID), milestone.NumberIn(hook.Milestone, hook.Milestone+1)).All(ctx)
	for _, m := range milestones {
		if m.Number > hook.Milestone {
			described.Lag = max(described.Lag, s.db.Since(m.At))
		} else if m.Position == hook.Position {
			described.Cursor = cursorOfMilestone(m)
		}
	}
	return described, err
}
