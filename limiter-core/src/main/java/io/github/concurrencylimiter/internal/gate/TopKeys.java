package io.github.concurrencylimiter.internal.gate;

import io.github.concurrencylimiter.KeyUsage;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Finds the keys with the most calls, without holding the gate's lock for a walk over all keys.
 *
 * <p>A lane is listed here from when it first has more than one call until it is dropped, so a key's only call pays
 * nothing. The list is ranked without the lock, by counts that may be a moment old. The winners are read again under it.
 */
final class TopKeys {

    private record Ranked(Lane lane, long calls) {}

    private final Collection<Lane> all;
    private final Set<Lane> listed = ConcurrentHashMap.newKeySet();

    /** The collection is the live one of all keyed lanes, which the gate's lock guards. */
    TopKeys(Collection<Lane> all) {
        this.all = all;
    }

    void onChanged(Lane lane) {
        if (!lane.isListed && callsIn(lane) > 1) {
            lane.isListed = true;
            listed.add(lane);
        }
    }

    void onDropped(Lane lane) {
        if (lane.isListed) {
            listed.remove(lane);
        }
    }

    List<KeyUsage> find(int n, Gate gate) {
        Set<Lane> winners = rankListed(n);
        List<KeyUsage> found = gate.read(() -> usageOf(winners, n));
        return found.stream()
                .sorted(Comparator.comparingLong(usage -> -((long) usage.running() + usage.waiting())))
                .limit(n)
                .toList();
    }

    private Set<Lane> rankListed(int n) {
        PriorityQueue<Ranked> best = new PriorityQueue<>(Comparator.comparingLong(Ranked::calls));
        for (Lane lane : listed) {
            long calls = callsIn(lane);
            if (best.size() < n || (n > 0 && calls > best.element().calls())) {
                best.add(new Ranked(lane, calls));
            }
            if (best.size() > n) {
                best.remove();
            }
        }
        return best.stream().map(Ranked::lane).collect(Collectors.toCollection(HashSet::new));
    }

    /** Keys with one call are all equal, so any of them fill the places that are left. */
    private List<KeyUsage> usageOf(Set<Lane> winners, int n) {
        winners.removeIf(lane -> callsIn(lane) == 0);
        for (Iterator<Lane> others = all.iterator(); winners.size() < n && others.hasNext(); ) {
            Lane lane = others.next();
            if (callsIn(lane) > 0) {
                winners.add(lane);
            }
        }
        return winners.stream()
                .map(lane -> new KeyUsage(
                        Objects.requireNonNull(lane.key).asGiven(),
                        (int) Math.min(lane.running, Integer.MAX_VALUE),
                        lane.waiting))
                .toList();
    }

    private static long callsIn(Lane lane) {
        return lane.running + lane.waiting;
    }
}
