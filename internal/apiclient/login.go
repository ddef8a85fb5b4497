package apiclient

const loginOperation = `mutation Login($token: String!) { loginWithToken(token: $token) { session { accessToken refreshToken expiresAt user { id nickname } } userErrors { code message } } }`

// LoginWithToken encodes a login with an identity provider's token. ReadLogin reads the answer.
func (e Endpoint) LoginWithToken(token string) Request {
	return e.Request("", loginOperation, Variables{"token": token})
}

// ReadLogin returns the session, or the refusal as a *fault.Error.
func ReadLogin(response Response) (Session, error) {
	data, err := Decode[struct {
		LoginWithToken struct {
			Session    Session
			UserErrors []UserError
		}
	}](response)
	switch payload := data.LoginWithToken; {
	case err != nil:
		return Session{}, err
	case (payload.Session.AccessToken == "") == (len(payload.UserErrors) == 0):
		return Session{}, broken(response)
	case len(payload.UserErrors) > 0:
		return Session{}, payload.UserErrors[0].Err()
	default:
		return payload.Session, nil
	}
}
