package apptest

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

func TestAnswersMatchTheRecordAfterAnInstanceAndPostgresCrashMidRush(t *testing.T) {
	t.Parallel()
	crashMidRush := func(t *testing.T, s *shop, postgres *testenv.Postgres) {
		const crowd, stock, lanes = 240, 200, 16
		doomed, survivor := s.serveProcess(), s.serve()
		// With no limit, only the path stands between a resend and a second order.
		sale := s.openSale(stock, vars{"perBuyerLimit": nil})
		buyers := s.buyers(crowd)
		paths := takePaths(sale, buyers)

		first := make([]outcome, crowd)
		var turn atomic.Int64
		atOnce(lanes, func(int) any {
			for i := turn.Add(1) - 1; i < crowd; i = turn.Add(1) - 1 {
				switch i {
				case crowd / 3:
					doomed.Kill()
				case crowd * 2 / 3:
					postgres.Kill()
				}
				buyer := buyers[i].once()
				if first[i] = buyer.spend(sale, paths[i], 1); first[i].code == "QUEUED" {
					if i < lanes {
						// However fast the rush, some outcomes are known before anything dies.
						first[i] = buyers[i].settle(first[i])
					} else if polled := buyer.poll(first[i].purchase.ID); polled.purchase.ID != "" {
						first[i] = polled
					}
				}
			}
			return nil
		})
		require.NoError(t, postgres.Start())
		instances := []*instance{survivor, s.serve()}
		final := atOnce(crowd, func(i int) outcome {
			buyer := buyers[i].at(instances[i%2])
			return buyer.settle(buyer.spend(sale, paths[i], 1))
		})

		require.NotEmpty(t, orderIDs(first), "someone should have been answered before the crash")
		for i, told := range first {
			assert.NotContains(t, []string{"INTERNAL", "UNAUTHENTICATED", "NOT_FOUND", "INTERRUPTED"}, told.code)
			if told.purchase.ID != "" {
				assert.Equal(t, told.purchase.ID, final[i].purchase.ID, "a path is one purchase")
			}
			if told.purchase.Status == "ORDERED" || told.purchase.Status == "REFUSED" {
				assert.Equal(t, told, final[i], "a decided purchase is final")
			}
		}
		assert.Equal(t, tally{"ORDERED": stock, "SOLD_OUT": crowd - stock}, count(final))
		assert.ElementsMatch(t, orderIDs(final), sale.orderIDs())
		sale.checkBooks(0)
	}

	t.Run("with Redis", func(t *testing.T) {
		t.Parallel()
		s, postgres := newShopWithOwnPostgres(t)
		crashMidRush(t, s, postgres)
	})
	t.Run("without Redis", func(t *testing.T) {
		t.Parallel()
		postgres := testenv.OwnPostgres(t)
		crashMidRush(t, newShopOn(t, postgres.URL()), postgres)
	})
}

func TestFrozenInstanceHoldingTheLockDoesNotStopTheOthers(t *testing.T) {
	t.Parallel()
	test := func(t *testing.T, s *shop) {
		frozen, proxy := s.serveThroughProxy()
		other := s.serveProcess()
		sale := s.openSale(3)
		unlucky, buyer := s.buyer().at(frozen), s.buyer().at(other)
		unluckyPath, path := unlucky.mustPath(sale), buyer.mustPath(sale)

		// The other instance sits out this step, or its sweep might record the purchase first.
		other.Freeze()
		caught := proxy.BeforeReply(insertsOrder, frozen.Freeze)
		stalled := inBackground(func() outcome { return unlucky.settle(unlucky.spend(sale, unluckyPath, 1)) })
		receive(t, caught, "the instance to be in the middle of its transaction")
		frozenAt := time.Now()
		require.True(t, sale.isLocked())
		other.Thaw()

		assert.Equal(t, "ORDERED", buyer.settle(buyer.spend(sale, path, 1)).code)
		assert.Less(t, time.Since(frozenAt), 4*time.Second, "two seconds until Postgres frees the lock, and the promised two")

		frozen.Thaw()
		assert.Equal(t, "ORDERED", receive(t, stalled, "the thawed instance's answer").code)
		sale.checkBooks(1)
	}
	withAndWithoutRedis(t, test)
	t.Run("behind PgBouncer", func(t *testing.T) {
		t.Parallel()
		test(t, newShopOn(t, testenv.OwnPgBouncer(t, migrated.PostgresURL(t))))
	})
}
