package check

import "slices"

// standing is what a caller is at one moment. job is the inviteStaff call whose rights they have, and is zero if they have none.
type standing struct {
	role string
	job  Call
}

func (s standing) hasOwnShop() bool { return s.role == "MERCHANT" || s.role == "OPERATOR" }

// grants reports whether a job allows a field that needs a scope.
func (s standing) grants(field, scope string) bool {
	return slices.Contains(s.job.Scopes, scope) && (!s.job.ReadOnly || slices.Contains(queries, field))
}

// jobs returns the invitations by which an account can have been one of the staff during a call. A zero one stands for none.
func (k *checker) jobs(account string, c Call) []Call {
	changes := writes(k, func(w Call) (Call, bool) {
		if w.Field == "acceptInvitation" {
			return k.invitation(w), w.Caller == account
		}
		return Call{}, w.targets(account) && w.Role != "BUYER"
	}, "acceptInvitation", "removeStaff", "setUserRole")
	return possible(k, Call{}, changes, c.Sent-PromisedWithin, c.Answered)
}

// invitation returns the call that made the invitation which another is about.
func (k *checker) invitation(c Call) Call {
	all := k.byField["inviteStaff"]
	if i := slices.IndexFunc(all, func(invite Call) bool { return c.targets(invite.Made) }); i >= 0 {
		return all[i]
	}
	return Call{}
}

// standings returns all that a caller can have had during a call. A job gives no rights while its shop is closed.
func (k *checker) standings(c Call) (all []standing) {
	for _, role := range k.roles(c.Caller, c) {
		for _, job := range k.jobs(c.Caller, c) {
			roles := k.roles(job.Caller, c)
			mayBeSuspended, mayNotBe := k.suspended(job.Caller, c.Sent-PromisedWithin, c.Answered)
			if mayNotBe && slices.ContainsFunc(roles, func(role string) bool { return role != "BUYER" }) && !k.isErased(job.Caller, c.Sent-PromisedWithin) {
				all = append(all, standing{role, job})
			}
			if mayBeSuspended || slices.Contains(roles, "BUYER") || k.mayBeErased(job.Caller, c.Answered) {
				all = append(all, standing{role: role})
			}
		}
	}
	return all
}

// mayDismiss reports whether an account can have worked for the caller. Removing one that works for nobody changes nothing.
func (k *checker) mayDismiss(c Call, account string) bool {
	return slices.ContainsFunc(k.jobs(account, c), func(job Call) bool { return job.Caller == c.Caller || (job.Caller == "" && c.Field == "removeStaff") })
}

// staffGetOnlyWhatWasGiven follows rights from an invitation to the one person who takes it, and on to their keys.
func (k *checker) staffGetOnlyWhatWasGiven() {
	for _, c := range keep(k.byField["acceptInvitation"], Call.Succeeded) {
		invite := k.invitation(c)
		same := func(other Call) bool { return other.Succeeded() && other.targets(invite.Made) }
		switch {
		case k.anyCall(func(other Call) bool { return same(other) && other.Caller != c.Caller }, "acceptInvitation"):
			k.blame(Rights, c, "%s let two people in", invite.Made)
		case k.anyCall(func(other Call) bool { return same(other) && other.Caller == invite.Caller }, "revokeInvitation"):
			k.blame(Rights, c, "%s was both revoked and accepted", invite.Made)
		}
	}
	for _, c := range keep(k.byField["createApiKey"], Call.Succeeded) {
		covers := func(s standing) bool {
			beyond := slices.ContainsFunc(c.Scopes, func(scope string) bool { return !slices.Contains(s.job.Scopes, scope) })
			return s.hasOwnShop() || (!beyond && (c.ReadOnly || !s.job.ReadOnly))
		}
		if !slices.ContainsFunc(k.standings(c), covers) {
			k.blame(Rights, c, "%s may do more than its maker", c.Made)
		}
	}
	for _, c := range keep(k.byField["recoverAccount"], Call.Succeeded) {
		if !slices.ContainsFunc(k.jobs(c.Caller, c), func(job Call) bool { return job.Caller == "" }) {
			k.blame(Rights, c, "a phone code opened an account of the staff")
		}
	}
}
