package account

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUsualSpellingsOfANumberAreOneNumber(t *testing.T) {
	s := Service{region: "CN"}
	for _, typed := range []string{
		"13800138000", "138-0013-8000", "138.0013.8000", "(+86) 138 0013 8000", "008613800138000", "8613800138000", "'13800138000",
		"＋８６\u3000１３８００１３８０００", "\u202a+86 138\u00a00013\u20118000\u202c", "tel:+8613800138000", "13800138000\r\n",
	} {
		phone, err := s.parsePhone(typed)
		require.NoError(t, err, "%q", typed)
		assert.Equal(t, "+8613800138000", phone, "%q", typed)
	}
}

func TestWhatIsNotOneMobileNumberIsRefused(t *testing.T) {
	s := Service{region: "CN"}
	for _, typed := range []string{"", "1380013800", "138001380001", "1380013800O", "1.38E+10", "010 6552 9988", "13800138000#12", "13800138000/13900139000"} {
		_, err := s.parsePhone(typed)
		assert.ErrorContains(t, err, "phone ", "%q", typed)
	}
}
