package stripe

import (
	"cmp"
	"fmt"
	"time"

	"github.com/google/uuid"
	api "github.com/stripe/stripe-go/v85"

	"seckill/ent/dispute"
	"seckill/ent/refund"
	"seckill/internal/payment"
	"seckill/internal/stock/rules"
)

// noticeFor reads the metadata that seckill writes. The ID is zero if none has.
func noticeFor(metadata map[string]string) payment.Notice {
	id, _ := uuid.Parse(metadata[idKey])
	return payment.Notice{ID: id, Shop: metadata[shopKey]}
}

func sessionNotice(session *api.CheckoutSession) payment.Notice {
	notice := noticeFor(session.Metadata)
	notice.Order, _ = uuid.Parse(session.Metadata[orderKey])
	notice.Reference, notice.State, notice.At, notice.Cursor = session.ID, stateOf(session), time.Unix(session.Created, 0), session.ID
	return notice
}

func refundNotice(made *api.Refund) payment.Notice {
	notice := noticeFor(made.Metadata)
	notice.Returned, notice.Intent, notice.At, notice.Cursor = true, intentOf(made.PaymentIntent), time.Unix(made.Created, 0), made.ID
	notice.Refunds = []rules.ProviderRefund{refundOf(made)}
	return notice
}

func disputeNotice(made *api.Dispute) payment.Notice {
	return payment.Notice{
		State: payment.State{Intent: intentOf(made.PaymentIntent)}, Returned: true,
		Disputes: []rules.ProviderDispute{disputeOf(made)}, At: time.Unix(made.Created, 0), Cursor: made.ID,
	}
}

func refundOf(made *api.Refund) rules.ProviderRefund {
	said := rules.ProviderRefund{Reference: made.ID, Amount: fromStripe(made.Amount, string(made.Currency)).Minor, Status: refund.StatusDue}
	said.Refund, _ = uuid.Parse(made.Metadata[refundKey])
	switch made.Status {
	case api.RefundStatusSucceeded:
		said.Status = refund.StatusDone
	case api.RefundStatusFailed, api.RefundStatusCanceled:
		said.Status, said.Problem = refund.StatusFailed, fmt.Sprintf("The refund failed at Stripe (%s).", cmp.Or(string(made.FailureReason), string(made.Status)))
	}
	return said
}

func disputeOf(made *api.Dispute) rules.ProviderDispute {
	said := rules.ProviderDispute{Reference: made.ID, Amount: fromStripe(made.Amount, string(made.Currency)).Minor}
	// A dispute is prevented by blocking it or by paying the buyer, and only the second moves money.
	switch prevented := made.Status == api.DisputeStatusPrevented; {
	case made.Status == api.DisputeStatusWarningNeedsResponse, made.Status == api.DisputeStatusWarningUnderReview:
		said.Status = dispute.StatusInquiry
	case made.Status == api.DisputeStatusLost, prevented && len(made.BalanceTransactions) > 0:
		said.Status = dispute.StatusLost
	// An endpoint of an older API version says that a refund has ended an inquiry.
	case made.Status == api.DisputeStatusWarningClosed, prevented, made.Status == "charge_refunded":
		said.Status = dispute.StatusDropped
	case made.Status == api.DisputeStatusWon:
		said.Status = dispute.StatusWon
	default:
		said.Status = dispute.StatusOpen
	}
	return said
}
