// Package cache has the type for a field that holds one of otter's caches.
package cache

import (
	"context"
	"iter"

	"github.com/maypok86/otter/v2"
)

// Cache is what seckill uses of *otter.Cache. A field of that type itself would have the compiler generate
// all of otter again in every package that imports the field's owner, which takes seconds for each.
type Cache[K comparable, V any] interface {
	Get(ctx context.Context, key K, loader otter.Loader[K, V]) (V, error)
	GetIfPresent(key K) (V, bool)
	GetEntryQuietly(key K) (otter.Entry[K, V], bool)
	Set(key K, value V) (V, bool)
	SetIfAbsent(key K, value V) (V, bool)
	ComputeIfAbsent(key K, compute func() (value V, cancel bool)) (V, bool)
	Invalidate(key K) (V, bool)
	InvalidateAll()
	Keys() iter.Seq[K]
	Values() iter.Seq[V]
	CleanUp()
	StopAllGoroutines() bool
}
