package check

// opening returns the call that made a session or an API key, if the history has it.
func (k *checker) opening(session string) Call {
	for _, field := range []string{"createApiKey", "login", "register", "recoverAccount", "loginWithToken"} {
		for _, c := range k.byField[field] {
			if session != "" && c.Made == session {
				return c
			}
		}
	}
	return Call{}
}

// ends says whether a call ends the session or key of another, if it acts. Some keys end only if nobody has vouched for their owner.
func ends(c, other Call, isKey bool) (surely, perhaps bool) {
	own, targeted := c.Caller == other.Caller, c.targets(other.Caller)
	switch c.Field {
	case "logout":
		surely = c.Session == other.Session || (c.Everywhere && own && !isKey)
	case "changePassword":
		surely = own && c.Session != other.Session && !isKey
	case "recoverAccount":
		surely = own && c.Made != other.Session && !isKey
	case "resetPassword":
		return targeted && !isKey, targeted
	case "setUserRole":
		return targeted && isKey && c.Role == "BUYER", targeted
	case "suspendUser", "deleteAccount":
		surely = targeted
	case "removeStaff":
		surely = targeted && isKey
	case "revokeApiKey":
		surely = c.targets(other.Session)
	}
	return surely, surely
}

var endings = []string{"logout", "changePassword", "recoverAccount", "resetPassword", "setUserRole", "suspendUser", "deleteAccount", "revokeApiKey", "removeStaff"}

// sessionsEndWhenTold wants a session or key to work until something ends it, and to stop within the promised time.
func (k *checker) sessionsEndWhenTold() {
	for _, c := range k.Calls {
		if c.Session == "" || !KnowsRightTo(c.Field) {
			continue
		}
		opened := k.opening(c.Session)
		isKey := opened.Field == "createApiKey"
		ended := func(ending Call) bool {
			surely, _ := ends(ending, c, isKey)
			return surely && ending.Succeeded() && opened.Answered < ending.Sent && ending.Answered+PromisedWithin < c.Sent
		}
		mayHaveEnded := func(ending Call) bool {
			_, perhaps := ends(ending, c, isKey)
			return perhaps && ending.mayHaveActed() && k.overlaps(ending, opened.Sent, c.Answered)
		}
		switch {
		case c.Succeeded() && !k.inTheDark(c) && k.anyCall(ended, endings...):
			k.blame(RedisIsDisposable, c, "%s had been ended", c.Session)
		case (c.Code == "UNAUTHENTICATED" || c.Code == "SESSION_ENDED") && !k.anyCall(mayHaveEnded, endings...):
			k.blame(RedisIsDisposable, c, "nothing had ended %s", c.Session)
		}
	}
}
