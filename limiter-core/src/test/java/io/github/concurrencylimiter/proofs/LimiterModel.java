package io.github.concurrencylimiter.proofs;

import static io.github.concurrencylimiter.Priority.HIGH;
import static io.github.concurrencylimiter.Priority.LOW;
import static io.github.concurrencylimiter.Priority.NORMAL;

import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.Rejection.Reason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The rules of admission, written for plainness: one list of calls, one thread, and nothing shared with the gate. */
final class LimiterModel {

    /** A call's state is one of these, or the {@link Reason} of its rejection. */
    enum State {
        WAITING,
        RUNNING,
        /** It has or had another call's permits, and the limiter does not count it. */
        BORROWING,
        FINISHED,
        CANCELLED
    }

    enum Patience {
        WAITS,
        NEVER_WAITS,
        /** A blocking call, on a thread that is interrupted. */
        INTERRUPTED
    }

    /** What is fixed for a limiter's life. A null share or queue size per key is one that is not set. */
    record Rules(QueueOrder order, Integer share, Integer queueSizePerKey, int forHigh, int forNormal) {}

    /** The key and the longest wait may be null. */
    record Options(String key, Priority priority, int weight, Long maxWait) {}

    static final class Call {
        final String key;
        final Priority priority;
        final int weight;
        long deadline;
        Enum<?> state = State.WAITING;
        int permits;
        long admittedAt;
        boolean keepsTurn;
        boolean tracked;
        boolean wouldBeRejected;

        /** How it ended for its caller, which may be long before its permits go back. */
        Enum<?> ending;

        Call outer;
        Call lender;
        Call borrower;

        /** The part for which it waits. */
        Call awaited;

        /** What a borrower took beyond its loan, the latest first. No caller sees a part. */
        final List<Call> parts = new ArrayList<>();

        /** The borrower that it is a part of, if any. */
        Call partOf;

        boolean keyOnly;

        Call(Options options) {
            this.key = options.key();
            this.priority = options.priority();
            this.weight = options.weight();
        }

        /** Its state as its caller sees it. */
        Enum<?> seen() {
            if (ending != null || state != State.BORROWING) {
                return ending != null ? ending : state;
            }
            return awaited != null ? State.WAITING : State.RUNNING;
        }

        /** Whether it or a call around it keeps some of this key's share from coming back. */
        boolean holdsShareOf(String wanted) {
            boolean holds = ending == null && heldWithLenders(call -> wanted.equals(call.key)) > 0;
            return holds || (outer != null && outer.holdsShareOf(wanted));
        }

        boolean isInside(Call call) {
            return outer != null && (outer.equals(call) || outer.isInside(call));
        }

        int heldWithLenders(Predicate<Call> which) {
            return (lender == null ? List.of(this) : parts)
                            .stream()
                                    .filter(which)
                                    .mapToInt(call -> call.permits)
                                    .sum()
                    + (lender == null ? 0 : lender.heldWithLenders(which));
        }
    }

    private static final long FOR_EVER = Long.MAX_VALUE / 2;

    final List<Call> calls = new ArrayList<>();

    /** What the user's function would answer now. The limiter learns of it from the key's next call. */
    final Map<Object, Integer> ownShares = new HashMap<>();

    int queueSize;
    long timeout;
    long now;
    int peak;
    int wouldReject;

    private final Rules rules;
    private final Map<String, Integer> latestShares = new HashMap<>();

    /** For each priority, the keys that have waiters, in the order of their turns. */
    private final Map<Priority, List<String>> rounds = new HashMap<>();

    private final List<Call> resuming = new ArrayList<>();

    private int limit;
    private boolean observeOnly;
    private boolean tracking;

    LimiterModel(Rules rules) {
        this.rules = rules;
    }

    /** A newcomer is taken for a waiter, and stays one if it can neither run nor has to be rejected. */
    Call arrive(Options options, Patience patience) {
        Call call = add(options);
        long wait = options.maxWait() == null ? timeout : Math.min(timeout, options.maxWait());
        call.deadline = now + wait;
        if (observeOnly) {
            observe(call);
        } else if (call.equals(next()) && fits(call)) {
            admit(call);
            keepTurnsAfter(call);
        } else {
            queueOrReject(call, wait <= 0 ? Patience.NEVER_WAITS : patience);
        }
        serveWaiters();
        return call;
    }

    /** A call inside another borrows from the innermost one around it that can lend, or else is a newcomer. */
    Call arriveInside(Call outer, Options options, Patience patience) {
        Call lender = outer;
        while (lender != null && !(lender.seen() == State.RUNNING && lender.borrower == null)) {
            lender = lender.outer;
        }
        Call call = lender == null ? arrive(options, patience) : new Call(options);
        call.outer = outer;
        if (lender != null) {
            call.deadline =
                    now + (patience != Patience.WAITS ? 0 : options.maxWait() == null ? FOR_EVER : options.maxWait());
            calls.add(call);
            lend(lender, call);
            takeWhatTheLoanLacks(call);
        }
        return call;
    }

    /** The call's own work has ended. Its permits go back once they are not lent. */
    void finish(Call call) {
        call.ending = State.FINISHED;
        passOn(call);
    }

    /** The caller leaves a call that waits. */
    void cancel(Call call) {
        if (call.awaited == null) {
            end(call, State.CANCELLED);
        } else {
            end(call.awaited, State.CANCELLED);
            resuming.remove(call);
            takeWhatTheLoanLacks(call);
        }
    }

    /** Lets the waiters go on that were given a loan, or whose part has been decided. */
    void resume() {
        while (!resuming.isEmpty()) {
            takeWhatTheLoanLacks(resuming.remove(0));
        }
    }

    private void decide(Call call, Enum<?> state) {
        if (call.partOf != null && call.equals(call.partOf.awaited) && call.state == State.WAITING) {
            resuming.add(call.partOf);
        }
        call.state = state;
    }

    private void lend(Call lender, Call borrower) {
        lender.borrower = borrower;
        borrower.lender = lender;
        end(borrower, State.BORROWING);
    }

    private void passOn(Call call) {
        if (call.borrower != null) {
            return;
        }
        if (call.ending == null) {
            all(State.WAITING).stream()
                    .filter(waiter -> waiter.isInside(call))
                    .findFirst()
                    .ifPresent(waiter -> {
                        lend(call, waiter);
                        resuming.add(waiter);
                    });
        } else if (call.lender == null) {
            end(call, State.FINISHED);
        } else {
            call.parts.forEach(part -> end(part, State.FINISHED));
            call.lender.borrower = null;
            passOn(call.lender);
        }
    }

    private void takeWhatTheLoanLacks(Call call) {
        boolean hasAskedForShare = call.awaited != null;
        if (hasAskedForShare) {
            Call part = call.awaited;
            call.awaited = null;
            goOnWith(part);
        }
        int share = call.key == null || rules.share() == null
                ? Integer.MAX_VALUE
                : ownShares.getOrDefault(call.key, rules.share());
        int wanted = Math.max(1, Math.min(Math.min(call.weight, share), usable(call)));
        int inKey = call.lender.heldWithLenders(other -> sameKey(other, call));
        int inLimit = call.lender.heldWithLenders(other -> !other.keyOnly);
        if (call.key != null && !hasAskedForShare && wanted > inKey) {
            takePart(call, call.key, wanted - inKey);
        }
        if (call.ending == null && call.awaited == null && wanted > inLimit) {
            takePart(call, null, wanted - inLimit);
        }
    }

    /** A part is a place in a key's share, for which it may wait, or else more permits. It passes all but such parts. */
    private void takePart(Call borrower, String key, int weight) {
        Call part = add(new Options(key, borrower.priority, weight, null));
        part.partOf = borrower;
        part.keyOnly = key != null;
        part.deadline = Math.min(borrower.deadline, now + timeout);
        boolean mayWait = part.keyOnly && part.deadline > now && !mightWaitForItself(part);
        if (observeOnly) {
            observe(part);
        } else if (fits(part) && keyHasRoom(part) && (!mayWait || isFirstBorrowerOfKey(part))) {
            admit(part);
        } else if (mayWait) {
            queueOrReject(part, Patience.WAITS);
        } else {
            part.state = part.keyOnly ? Reason.KEY_FULL : Reason.FULL;
        }
        if (part.state == State.WAITING) {
            borrower.awaited = part;
        }
        serveWaiters();
        if (borrower.awaited == null) {
            goOnWith(part);
        }
    }

    private void goOnWith(Call part) {
        if (part.state == State.RUNNING) {
            part.partOf.parts.add(0, part);
        } else {
            part.partOf.ending = part.state;
            passOn(part.partOf);
        }
    }

    /** The part is among these waiters itself. */
    private boolean mightWaitForItself(Call part) {
        return waitingParts().anyMatch(waiter -> waiter.partOf.holdsShareOf(part.key));
    }

    private boolean isFirstBorrowerOfKey(Call part) {
        return waitingParts()
                .filter(waiter -> sameKey(waiter, part))
                .findFirst()
                .orElseThrow()
                .equals(part);
    }

    private Stream<Call> waitingParts() {
        return all(State.WAITING).stream()
                .filter(waiter -> waiter.keyOnly)
                .sorted(Comparator.<Call, Priority>comparing(call -> call.priority)
                        .reversed());
    }

    void end(Call call, Enum<?> state) {
        decide(call, state);
        serveWaiters();
    }

    void setLimit(int limit) {
        this.limit = limit;
        serveWaiters();
    }

    void setObserveOnly(boolean on) {
        observeOnly = on;
        if (on) {
            all(State.WAITING).forEach(this::admit);
            serveWaiters();
        }
    }

    void setTracking(boolean on) {
        tracking = on;
        calls.forEach(call -> call.tracked &= on);
    }

    /** The waiter who times out first, or null if none does by then. */
    Call firstDueBy(long time) {
        return all(State.WAITING).stream()
                .filter(call -> call.deadline <= time)
                .min(Comparator.comparingLong(call -> call.deadline))
                .orElse(null);
    }

    List<Call> all(Enum<?> state) {
        return calls.stream().filter(call -> call.state == state).toList();
    }

    /** The calls that a caller made, and sees in one of these states. */
    List<Call> seen(Predicate<Enum<?>> states) {
        return calls.stream()
                .filter(call -> call.partOf == null && states.test(call.seen()))
                .toList();
    }

    int running() {
        return held(call -> !call.keyOnly);
    }

    private Call add(Options options) {
        String key = options.key();
        if (key != null && rules.share() != null) {
            latestShares.put(key, ownShares.getOrDefault(key, rules.share()));
            serveWaiters();
        }
        Call call = new Call(options);
        calls.add(call);
        if (!round(call).contains(key)) {
            round(call).add(key);
        }
        return call;
    }

    /** Under newest-first, a heavy waiter that is next, of all or of the newcomer's key, is passed only once. */
    private void keepTurnsAfter(Call newcomer) {
        Call nextOfKey = partsFirst(inOrderOfService()).stream()
                .filter(waiter -> Objects.equals(waiter.key, newcomer.key))
                .findFirst()
                .orElse(null);
        for (Call passed : new Call[] {next(), nextOfKey}) {
            if (rules.order() == QueueOrder.NEWEST_FIRST && passed != null && passed.priority == newcomer.priority) {
                passed.keepsTurn |= weightInKey(passed) > 1 && !passed.keyOnly;
            }
        }
    }

    private void queueOrReject(Call call, Patience patience) {
        List<Call> others =
                inOrderOfService().stream().filter(other -> !other.equals(call)).toList();
        List<Call> ofKey = others.stream().filter(other -> sameKey(other, call)).toList();
        // The key's waiters that its share has room for wait only for the limit, and take no place in its queue.
        long withinShare = Math.max(0, share(call) - heldByKey(call) - weightInKey(call) + 1);
        boolean keyIsFull = share(call) == 0 || ofKey.size() >= withinShare + queueSizeOfKey(call);
        boolean hasPlace = !keyIsFull && others.size() < queueSize;

        Call evicted = null;
        if (!hasPlace && queueSize > 0 && share(call) > 0) {
            evicted = lastBelow(call, keyIsFull ? ofKey : others);
            if (evicted == null && !keyIsFull) {
                evicted = evictedByOrder(call, others);
            }
        }

        if (patience == Patience.NEVER_WAITS || (!hasPlace && evicted == null)) {
            call.state =
                    keyIsFull || call.keyOnly || onlyItsKeyIsInTheWay(call, others) ? Reason.KEY_FULL : Reason.FULL;
        } else if (patience == Patience.INTERRUPTED) {
            call.state = Reason.INTERRUPTED;
        } else if (evicted != null) {
            decide(evicted, Reason.EVICTED);
        }
    }

    private static Call lastBelow(Call call, List<Call> waiters) {
        Call last = waiters.isEmpty() ? null : waiters.get(waiters.size() - 1);
        return last != null && last.priority.compareTo(call.priority) < 0 ? last : null;
    }

    private Call evictedByOrder(Call call, List<Call> others) {
        List<Call> peers =
                others.stream().filter(other -> other.priority == call.priority).toList();
        Call last = peers.isEmpty() ? null : peers.get(peers.size() - 1);
        if (last == null || rules.order() == QueueOrder.NEWEST_FIRST) {
            return last == null || last.keepsTurn ? null : last;
        }
        // Under round-robin, whoever is served last is the newest waiter of the key with the most.
        return rules.order() == QueueOrder.ROUND_ROBIN && countOfKey(last, peers) >= countOfKey(call, peers) + 2
                ? last
                : null;
    }

    private boolean onlyItsKeyIsInTheWay(Call call, List<Call> others) {
        Call next = firstWhoseKeyHasRoom(others);
        boolean goesFirst = next == null
                || call.priority.compareTo(next.priority) > 0
                || (call.priority == next.priority && rules.order() == QueueOrder.NEWEST_FIRST && !next.keepsTurn);
        return goesFirst && fits(call);
    }

    /** Calls that were counted are left out, and each place in a queue is taken to be as heavy as this call. */
    private void observe(Call call) {
        int places = timeout == 0 || (call.keyOnly && call.deadline <= now) ? 0 : queueSize;
        int others = held(other -> !other.wouldBeRejected && !other.keyOnly);
        call.permits = permits(call);
        call.wouldBeRejected = (!call.keyOnly && others + call.permits > usable(call) + places * call.permits)
                || overflowsKey(call, Math.min(places, queueSizeOfKey(call)));
        wouldReject += call.wouldBeRejected ? 1 : 0;
        admit(call);
    }

    private boolean overflowsKey(Call call, long places) {
        int others = held(other -> sameKey(other, call) && !other.wouldBeRejected);
        return share(call) == 0 || others + call.permits > share(call) + places * call.permits;
    }

    private void serveWaiters() {
        for (Call next = next(); next != null && fits(next); next = next()) {
            admit(next);
            round(next).remove(next.key);
            round(next).add(next.key);
        }
        List<Call> waiters = all(State.WAITING);
        rounds.forEach((priority, round) -> round.removeIf(
                key -> waiters.stream().noneMatch(call -> call.priority == priority && Objects.equals(call.key, key))));
    }

    private void admit(Call call) {
        call.permits = permits(call);
        decide(call, State.RUNNING);
        call.admittedAt = now;
        call.tracked = tracking && !call.keyOnly;
        peak = Math.max(peak, running());
    }

    private Call next() {
        return firstWhoseKeyHasRoom(inOrderOfService());
    }

    /** A waiter that its key's share holds back stops the rest of that key, and nobody else. */
    private Call firstWhoseKeyHasRoom(List<Call> waiters) {
        List<String> stopped = new ArrayList<>();
        for (Call waiter : partsFirst(waiters)) {
            if (!stopped.contains(waiter.key) && keyHasRoom(waiter)) {
                return waiter;
            }
            stopped.add(waiter.key);
        }
        return null;
    }

    private List<Call> partsFirst(List<Call> waiters) {
        return Stream.concat(waitingParts(), waiters.stream().filter(waiter -> !waiter.keyOnly))
                .toList();
    }

    /** The order in which the waiters would be served if no key had a share. */
    private List<Call> inOrderOfService() {
        List<Call> waiters = all(State.WAITING);
        Comparator<Call> byArrival = Comparator.comparingInt(waiters::indexOf);
        Comparator<Call> withinPriority = switch (rules.order()) {
            case FAIR, UNFAIR -> byArrival;
            case NEWEST_FIRST ->
                Comparator.comparingInt(call -> call.keepsTurn
                        ? waiters.indexOf(call) - waiters.size()
                        : waiters.size() - waiters.indexOf(call));
            case ROUND_ROBIN ->
                Comparator.<Call>comparingLong(call -> countOfKey(call, waiters.subList(0, waiters.indexOf(call))))
                        .thenComparingInt(call -> round(call).indexOf(call.key));
        };
        return waiters.stream()
                .sorted(Comparator.<Call, Priority>comparing(call -> call.priority)
                        .reversed()
                        .thenComparing(withinPriority))
                .toList();
    }

    private List<String> round(Call call) {
        return rounds.computeIfAbsent(call.priority, unused -> new ArrayList<>());
    }

    private boolean fits(Call call) {
        return call.keyOnly || running() + permits(call) <= usable(call);
    }

    private boolean keyHasRoom(Call call) {
        return heldByKey(call) + weightInKey(call) <= share(call);
    }

    private int permits(Call call) {
        return call.keyOnly ? weightInKey(call) : Math.max(1, Math.min(weightInKey(call), usable(call)));
    }

    private int weightInKey(Call call) {
        return Math.max(1, Math.min(call.weight, share(call)));
    }

    private int usable(Call call) {
        int reserved = switch (call.priority) {
            case HIGH -> 0;
            case NORMAL -> rules.forHigh();
            case LOW -> rules.forHigh() + rules.forNormal();
        };
        return Math.max(0, limit - reserved);
    }

    private int share(Call call) {
        return latestShares.getOrDefault(call.key, Integer.MAX_VALUE);
    }

    private int queueSizeOfKey(Call call) {
        return rules.queueSizePerKey() != null ? rules.queueSizePerKey() : Math.min(share(call), queueSize);
    }

    private int heldByKey(Call call) {
        return held(other -> sameKey(other, call));
    }

    private int held(Predicate<Call> which) {
        return all(State.RUNNING).stream()
                .filter(which)
                .mapToInt(call -> call.permits)
                .sum();
    }

    /** How many of these have the call's key and priority. */
    private static long countOfKey(Call call, List<Call> among) {
        return among.stream()
                .filter(other -> sameKey(other, call) && other.priority == call.priority)
                .count();
    }

    private static boolean sameKey(Call one, Call other) {
        return Objects.equals(one.key, other.key);
    }
}
