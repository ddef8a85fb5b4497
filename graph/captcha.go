package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/google/uuid"

	"seckill/ent/column"
	"seckill/graph/model"
	"seckill/internal/guard/captcha"
	"seckill/internal/platform/fault"
)

func (r *resolver) screenCaptcha(ctx context.Context, input model.RequestCaptchaInput, enter func() error) (uuid.UUID, *model.RequestCaptchaPayload, error) {
	saleID, err := r.saleToScreen(input.SaleID, enter)
	if err == nil {
		err = r.Entry.CaptchaRefusal(ctx, saleID, fromCaptchaKind(input.Kind))
	}
	if err == nil {
		return saleID, nil, nil
	}
	refusal, err := captchaPayload(captcha.Challenge{}, err)
	return saleID, refusal, err
}

func (r mutationResolver) RequestCaptcha(ctx context.Context, input model.RequestCaptchaInput) (*model.RequestCaptchaPayload, error) {
	saleID, err := parseID("saleId", input.SaleID)
	if err != nil {
		return captchaPayload(captcha.Challenge{}, err)
	}
	return captchaPayload(r.Entry.RequestCaptcha(ctx, callerOf(ctx), saleID, fromCaptchaKind(input.Kind)))
}

func captchaPayload(challenge captcha.Challenge, err error) (*model.RequestCaptchaPayload, error) {
	payload := &model.RequestCaptchaPayload{}
	if err == nil {
		payload.Captcha = toCaptcha(challenge)
	}
	payload.UserErrors, err = refusals(err)
	return payload, err
}

func fromCaptchaKind(kind *model.CaptchaKind) captcha.Kinds {
	if kind == nil {
		return 0
	}
	return column.CaptchaKindByName[string(*kind)]
}

func toCaptcha(c captcha.Challenge) *model.Captcha {
	if c.Work == nil {
		return &model.Captcha{ID: c.ID, Kind: model.CaptchaKindPicture, ExpiresAt: c.ExpiresAt, Picture: &c.Picture}
	}
	return &model.Captcha{ID: c.ID, Kind: model.CaptchaKindProofOfWork, ExpiresAt: c.ExpiresAt, ProofOfWork: &model.ProofOfWork{
		Algorithm: c.Work.Algorithm, Nonce: c.Work.Nonce, Salt: c.Work.Salt,
		Cost: int32(c.Work.Cost), KeyLength: int32(c.Work.KeyLength), KeyPrefix: c.Work.KeyPrefix,
	}}
}

func fromCaptchaAnswer(answer *model.CaptchaAnswer) captcha.Answer {
	if answer == nil {
		return captcha.Answer{}
	}
	return captcha.Answer{ID: answer.ID, Text: answer.Answer}
}

func fromCaptchaKinds(list []model.CaptchaKind) (kinds uint8) {
	for _, kind := range list {
		kinds |= uint8(column.CaptchaKindByName[string(kind)])
	}
	return kinds
}

func toCaptchaKinds(kinds captcha.Kinds) []model.CaptchaKind {
	return convertEnums[model.CaptchaKind](kinds.Names())
}

func patchCaptchaKinds(kinds *uint8, change graphql.Omittable[[]model.CaptchaKind]) error {
	list, sent := change.ValueOK()
	if sent && list == nil {
		return fault.Invalid("captchaKinds", "NULL", "cannot be null; send an empty list for no captcha")
	}
	if sent {
		*kinds = fromCaptchaKinds(list)
	}
	return nil
}
