package sim

import "slices"

// action is something that happens in a shop's day. One that finds nothing to act on does nothing.
type action struct {
	// weight is how often it happens, next to the others.
	weight int
	run    func(*actor)
	// plays has the mutations that it sends. Each must succeed at least once in the seeds that CI runs.
	plays string
}

var actions = []action{
	{30, (*actor).submitSale, "createGoods submitSale"},
	{25, (*actor).reviewSale, "approveSale rejectSale"},
	{15, (*actor).updateSale, "updateSale"},
	{8, (*actor).importSales, "importSales"},
	{8, (*actor).approveSales, "approveSales"},
	{5, (*actor).withdrawSale, "withdrawSale resubmitSale"},
	{20, (*actor).rescheduleSale, "rescheduleSale"},
	{25, (*actor).setSaleStock, "setSaleStock"},
	{6, (*actor).pauseSale, "pauseSale resumeSale"},
	{2, (*actor).endSale, "endSale"},
	{10, (*actor).updateGoods, "updateGoods"},
	{8, (*actor).changeSKU, "updateGoods"},
	{6, (*actor).arrangeVariants, "updateGoods"},
	{8, (*actor).splitGoods, "updateGoods"},
	{4, (*actor).rotatePassSecret, "rotatePassSecret"},
	{10, (*actor).disqualify, "disqualify"},

	{300, (*actor).enter, "requestCaptcha requestPath purchase joinLine"},
	{15, (*actor).replayPath, "purchase"},
	{10, (*actor).leaveLine, "leaveLine"},

	{25, (*actor).cancelOrder, "cancelOrder"},
	{90, (*actor).payOnline, "startPayment"},
	{30, (*actor).markOrderPaid, "markOrderPaid"},
	{30, (*actor).payLate, "markOrderPaid"},
	{15, (*actor).extendDeadline, "extendOrderDeadline"},
	{15, (*actor).refundOrder, "refundOrder"},
	{25, (*actor).refundParts, "refundOrder"},
	{15, onCharge((*actor).finishRefund), "retryRefund"},
	{10, onCharge((*actor).refundAtProvider), ""},
	{25, onCharge((*actor).dispute), ""},
	{10, onCharge((*actor).announceRefund), ""},
	{4, (*actor).goLive, ""},
	{60, (*actor).setAddress, "setOrderAddress"},
	{30, (*actor).shipOrder, "shipOrder"},
	{12, (*actor).shipOrders, "shipOrders"},
	{8, (*actor).confirmReceipt, "confirmReceipt"},

	{25, (*actor).deleteAccount, "deleteAccount"},
	{8, (*actor).suspendUser, "suspendUser unsuspendUser"},
	{3, (*actor).createUser, "createUser"},
	{3, (*actor).changeRole, "setUserRole"},
	{3, (*actor).logInAgain, "register login loginWithToken requestPhoneCode"},
	{3, (*actor).logOut, "logout"},
	{3, (*actor).refreshSession, "refreshSession"},
	{3, (*actor).updateProfile, "updateProfile"},
	{6, (*actor).replacePassword, "changePassword recoverAccount resetPassword"},
	{6, (*actor).manageKeys, "createApiKey revokeApiKey"},
	{15, (*actor).hireStaff, "inviteStaff revokeInvitation acceptInvitation"},
	{4, (*actor).removeStaff, "removeStaff"},
	{10, (*actor).manageWebhooks, "createWebhook rotateWebhookSecret replayWebhook deleteWebhook"},

	{30, (*actor).lookAtOrder, ""},
	{15, (*actor).lookAtSale, ""},
	{40, (*actor).lookAtLine, ""},
	{15, (*actor).readFeed, ""},
	{8, (*actor).tryAnySession, ""},

	{2, (*actor).crash, ""},
	{12, (*actor).missAStart, ""},
	{3, (*actor).cutOffDatabase, ""},
	{5, (*actor).troubleProvider, ""},
	{12, (*actor).troubleRelay, ""},
}

// leftOut has each mutation that no action plays, with the reason.
var leftOut = map[string]string{}

// drawWeights gives the day a character: some actions are much more common in it than in others, and some are rare.
func (d *day) drawWeights() (sums []int) {
	sum := 0
	for _, one := range actions {
		sum += one.weight * oneOf(d, 1, 2, 2, 2, 5)
		sums = append(sums, sum)
	}
	return sums
}

func (d *day) drawAction(sums []int) action {
	i, _ := slices.BinarySearch(sums, 1+d.random.IntN(sums[len(sums)-1]))
	return actions[i]
}
