package io.github.concurrencylimiter;

import org.jspecify.annotations.Nullable;

/** Waiters in order of arrival, any of whom can leave in constant time. Guarded by its owner's lock. */
final class Line {

    static final class Place {
        private final Waiter waiter;
        private @Nullable Place older;
        private @Nullable Place newer;

        private Place(Waiter waiter) {
            this.waiter = waiter;
        }
    }

    private @Nullable Place oldest;
    private @Nullable Place newest;
    private int size;

    int size() {
        return size;
    }

    @Nullable
    Waiter oldest() {
        return oldest == null ? null : oldest.waiter;
    }

    @Nullable
    Waiter newest() {
        return newest == null ? null : newest.waiter;
    }

    Place add(Waiter waiter) {
        Place older = newest;
        Place newer = null;
        // A call that first asked the permit store goes ahead of those who came during its round trip.
        while (older != null && older.waiter.arrival > waiter.arrival) {
            newer = older;
            older = older.older;
        }
        return insert(older, waiter, newer);
    }

    Place addNewest(Waiter waiter) {
        return insert(newest, waiter, null);
    }

    private Place insert(@Nullable Place older, Waiter waiter, @Nullable Place newer) {
        Place place = new Place(waiter);
        link(older, place);
        link(place, newer);
        size++;
        return place;
    }

    void remove(Place place) {
        link(place.older, place.newer);
        // A dead place in the old generation would otherwise keep its young neighbours alive.
        place.older = null;
        place.newer = null;
        size--;
    }

    private void link(@Nullable Place older, @Nullable Place newer) {
        if (older == null) {
            oldest = newer;
        } else {
            older.newer = newer;
        }
        if (newer == null) {
            newest = older;
        } else {
            newer.older = older;
        }
    }
}
