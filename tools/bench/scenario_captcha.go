package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"strings"

	"seckill/internal/apiclient"
)

var captchas = scenario{
	name:    "captcha",
	title:   "picture captchas",
	size:    func(o options) int { return o.Arrivals },
	run:     measureCaptchas,
	targets: []target{rateAtLeast(0.03, "bare"), memoryTarget},
}

func measureCaptchas(ctx context.Context, env *environment, name string, count int) (sample, error) {
	s, err := env.openShop(ctx, name, storefrontShop)
	if err != nil {
		return sample{}, err
	}
	defer s.close()
	saleID, err := s.openSaleWith(ctx, count, apiclient.Variables{"captchaKinds": []string{"PICTURE"}})
	if err != nil {
		return sample{}, err
	}
	request := s.endpoint.Request("", apiclient.CaptchaDocument, apiclient.Variables{"input": apiclient.Variables{"saleId": saleID, "kind": "PICTURE"}})
	sent, err := s.timeCalls(ctx, env.options.Connections, count, func(ctx context.Context, conn *apiclient.Conn, i int) (apiclient.Response, error) {
		return s.insist(ctx, conn, from(i, request).As(env.buyers[i]))
	})
	if err == nil {
		err = checkPictures(sent.Responses)
	}
	if err != nil {
		return sample{}, err
	}
	return s.finish(ctx, newSample(sent, sent.Elapsed))
}

func checkPictures(responses []apiclient.Response) error {
	shownTo := map[string]int{}
	for i, response := range responses {
		data, err := apiclient.Decode[struct {
			RequestCaptcha struct{ Captcha struct{ ID, Picture string } }
		}](response)
		captcha := data.RequestCaptcha.Captcha
		encoded, isPNG := strings.CutPrefix(captcha.Picture, "data:image/png;base64,")
		if err != nil || captcha.ID == "" || !isPNG {
			return wrongAnswer(i, response, "a picture")
		}
		picture, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
		if err != nil || picture.Bounds() != image.Rect(0, 0, 240, 80) {
			return wrongAnswer(i, response, "a PNG of 240 by 80 pixels")
		}
		if first, shown := shownTo[encoded]; shown {
			return fmt.Errorf("buyers %d and %d were shown the same picture", first, i)
		}
		shownTo[encoded] = i
	}
	return nil
}
