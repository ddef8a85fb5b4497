package apptest

import (
	"github.com/stretchr/testify/require"
)

const (
	acceptMutation      = `mutation($secret: String!) { acceptInvitation(secret: $secret) { ` + userErrorFields + ` } }`
	removeStaffMutation = `mutation($id: ID!) { removeStaff(userId: $id) { ` + userErrorFields + ` } }`
	shopOrdersQuery     = `{ merchantOrders { nodes { id } } }`
)

type invitation struct {
	Secret     string
	Invitation struct{ ID string }
}

// invite takes the fields of the input, as in "scopes: [ORDERS]".
func (c client) invite(rights string) invitation {
	c.in.t.Helper()
	made := must[invitation](c, `mutation { inviteStaff(input: {`+rights+`}) { secret invitation { id } } }`, nil)
	require.NotEmpty(c.in.t, made.Secret)
	return made
}

func (c client) accept(made invitation) userError {
	return c.objection(acceptMutation, vars{"secret": made.Secret})
}

// hire returns the person, who goes on with the token that they had.
func (c client) hire(person client, rights string) client {
	c.in.t.Helper()
	require.Zero(c.in.t, person.accept(c.invite(rights)))
	return person
}

// keyWith takes rights as invite does.
func (c client) keyWith(rights string) client {
	c.in.t.Helper()
	made := must[struct{ Secret string }](c, `mutation { createApiKey(input: {name: "Server" `+rights+`}) { secret } }`, nil)
	require.NotEmpty(c.in.t, made.Secret)
	return c.in.as(made.Secret)
}
