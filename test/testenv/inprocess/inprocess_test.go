package inprocess

import (
	"net"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
)

func TestInstanceHasItsOwnSettingsAndNoneOfTheProcess(t *testing.T) {
	t.Setenv("SECKILL_DATABASE_POOL", "3")
	settings := Settings{"SECKILL_DATABASE_URL=" + testenv.SQLitePath(t), "SECKILL_BATCH_SIZE=5", "SECKILL_WEB=false"}.
		With("SECKILL_BATCH_SIZE=7", "SECKILL_ORIGINS=https://a.example,https://b.example")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	var log testenv.Output
	in, err := settings.Serve(t.Context(), listener, &log)
	require.NoError(t, err, &log)

	assert.Equal(t, 16, in.App.Settings.DatabasePool)
	assert.Equal(t, 7, in.App.Settings.BatchSize)
	assert.False(t, in.App.Settings.Web)
	assert.Equal(t, []string{"https://a.example", "https://b.example"}, in.App.Settings.Origins)
	response, err := http.Get("http://" + listener.Addr().String() + "/readyz")
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	assert.Equal(t, http.StatusOK, response.StatusCode)
	assert.Zero(t, in.Stop())

	require.NoError(t, settings.AddUser(t.Context(), "+8613900000001", "operator", "correct horse battery"))
	printed, err := settings.Run(t.Context(), "", "audit")
	require.NoError(t, err)
	assert.Contains(t, printed, "The books balance.")
	_, err = settings.With("SECKILL_BATCH_SIZE=0").Run(t.Context(), "", "audit")
	assert.ErrorContains(t, err, "--batch-size (SECKILL_BATCH_SIZE): must be between")
}
