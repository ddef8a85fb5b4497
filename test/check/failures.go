package check

// aKeyMakesOneThing wants every answered repeat of a call to be given what the first made.
func (k *checker) aKeyMakesOneThing() {
	made := map[[2]string]string{}
	for _, c := range k.Calls {
		key := [2]string{c.Field, c.Key}
		switch first, repeated := made[key]; {
		case c.Key == "" || c.Made == "":
		case repeated && first != c.Made:
			k.blame(Repeats, c, "the key had made %s", first)
		default:
			made[key] = c.Made
		}
		if c.Reason == "KEY_REUSED" {
			k.blame(Repeats, c, "a key comes with one input only")
		}
	}
}

// failuresHaveCauses allows a call that is well formed to fail only while something other than Redis is away.
func (k *checker) failuresHaveCauses() {
	for _, c := range k.Calls {
		asksProvider := c.is("startPayment") && k.troubled(Everyone, c.Sent, c.Answered, Provider)
		// An instance that started while the relay was away learns the chain a little after its return.
		lacksChain := c.is("approveSale") && k.troubled(Everyone, c.Sent-2*PromisedWithin, c.Answered, Relay)
		if c.Code == "INTERNAL" || c.Code == "BAD_USER_INPUT" || (c.Code == "UNAVAILABLE" && !k.inTheDark(c) && !asksProvider && !lacksChain) {
			k.blame(Failures, c, "nothing explains this")
		}
	}
	for _, crash := range k.Crashes {
		k.broke(Failures, Never, nil, "an instance crashed: %s", crash)
	}
}
