package io.github.concurrencylimiter.internal.gate;

import io.github.concurrencylimiter.internal.gate.LimitRule.Ending;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The permits of one running call, as the calls inside it may borrow them.
 *
 * <p>They are lent to one call at a time, which has a loan of its own to lend on, so the loans of one permit form a chain.
 * A call's permits go back exactly when it has ended and they are not lent: to its lender, or else to the gate. While
 * they are not lent and the call has not ended, no call waits here.
 *
 * <p>Its lock is never held together with the gate's, or with another loan's.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // The lock makes it atomic.
public final class Loan {

    /** The call whose permits these are. */
    public interface Owner {
        /** Returns what the call itself took from the gate. Called once. */
        void giveBack(Ending ending);
    }

    private final ReentrantLock lock = new ReentrantLock();
    private final long gateId;
    private final @Nullable Key key;

    /** The receipt of the chain's first call, if the limit rule will hear of that call. */
    private final @Nullable Waiter first;

    // Changed only by the call that is last in the chain. Others may see an earlier lender, which holds no key's share.
    private @Nullable Loan lender;
    private int permits;
    private int permitsOfKey;
    private boolean tookAny;

    /** The call itself, and those who retain it. It has ended at zero. Written under the lock. */
    private volatile int users = 1;

    // Written before the call's own release, and read once there are no users.
    private @Nullable Owner owner;
    private Ending ending = Ending.FAILED;

    // Guarded by the lock.
    private boolean lent;
    private @Nullable Gate gate;
    private @Nullable Set<Waiter> waiters;

    /** For a call that took its permits from the gate. */
    public Loan(long gateId, int permits, @Nullable Key key, @Nullable Waiter receipt) {
        this.gateId = gateId;
        this.key = key;
        this.first = receipt;
        this.permits = permits;
        this.permitsOfKey = permits;
        this.tookAny = true;
    }

    /** For the call to which the lender was just lent. */
    public Loan(Loan lender, @Nullable Key key) {
        this.gateId = lender.gateId;
        this.key = key;
        this.first = lender.first;
        this.lender = lender;
        this.permits = lender.permits;
        // Or calls that each outlive the one before would make a chain without end.
        for (Loan above = lender.lender; above != null && above.hasEnded() && !above.tookAny; above = above.lender) {
            lender.lender = above.lender;
        }
    }

    public boolean isOf(long gateId) {
        return this.gateId == gateId;
    }

    public boolean hasEnded() {
        return users == 0;
    }

    /** How many permits the chain holds. */
    public int permits() {
        return permits;
    }

    /** How much of this key's share the chain holds. */
    public int permitsOf(Key key) {
        int held = 0;
        for (Loan loan = this; loan != null; loan = loan.lender) {
            held += key.equals(loan.key) ? loan.permitsOfKey : 0;
        }
        return held;
    }

    /** Adds the keys of whose shares the chain holds some. */
    public void addKeysTo(List<Key> keys) {
        for (Loan loan = this; loan != null; loan = loan.lender) {
            if (loan.key != null && loan.permitsOfKey > 0) {
                keys.add(loan.key);
            }
        }
    }

    /** Notes what a borrower took from the gate beyond the loan, before anything can borrow from it. */
    public void add(Waiter receipt) {
        tookAny = true;
        if (receipt.keyOnly) {
            permitsOfKey += receipt.permits;
        } else {
            permits += receipt.permits;
        }
    }

    /** Tells the limit rule at once that a borrower met an overload, since the first call may go on for long. */
    public void reportOverload(Gate gate, long borrowedAt) {
        if (first != null) {
            gate.reportOverload(first, borrowedAt);
        }
    }

    /** If this is true, the caller must see to it that {@link #takeBack} follows. */
    public boolean tryLend() {
        lock.lock();
        try {
            boolean available = !lent && users > 0;
            lent |= available;
            return available;
        } finally {
            lock.unlock();
        }
    }

    /** Lends to this waiter as soon as that is possible, unless the gate has decided it by then. */
    public void offerTo(Waiter waiter, Gate gate) {
        lock.lock();
        try {
            this.gate = gate;
            if (waiters == null) {
                waiters = new LinkedHashSet<>();
            }
            waiters.add(waiter);
            if (!tryLend()) {
                return;
            }
        } finally {
            lock.unlock();
        }
        takeBack();
    }

    public void forget(Waiter waiter) {
        lock.lock();
        try {
            if (waiters != null) {
                waiters.remove(waiter);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Puts off the call's end until a {@link #release}, unless it has ended. */
    public boolean tryRetain() {
        lock.lock();
        try {
            if (users == 0) {
                return false;
            }
            users++;
            return true;
        } finally {
            lock.unlock();
        }
    }

    /** The call has returned. Called once. */
    public void end(Owner owner, Ending ending) {
        this.owner = owner;
        this.ending = ending;
        release();
    }

    public void release() {
        lock.lock();
        try {
            users--;
            if (users > 0 || lent) {
                return;
            }
        } finally {
            lock.unlock();
        }
        Objects.requireNonNull(owner).giveBack(ending);
        if (lender != null) {
            lender.takeBack();
        }
    }

    /** The borrower is done. A loop, since a chain or a line of waiters may be longer than the stack is deep. */
    public void takeBack() {
        Loan loan = this;
        while (loan != null) {
            loan = loan.passOn();
        }
    }

    /** Gives the permits to the next waiter, or back. Returns the loan that has them now and must pass them on. */
    private @Nullable Loan passOn() {
        Waiter next;
        lock.lock();
        try {
            next = users > 0 ? pollWaiter() : null;
            lent = next != null;
            if (next == null && users > 0) {
                return null;
            }
        } finally {
            lock.unlock();
        }
        if (next != null) {
            return Objects.requireNonNull(gate).lend(next, this) ? null : this;
        }
        Objects.requireNonNull(owner).giveBack(ending);
        return lender;
    }

    private @Nullable Waiter pollWaiter() {
        if (waiters == null || waiters.isEmpty()) {
            return null;
        }
        Iterator<Waiter> oldestFirst = waiters.iterator();
        Waiter oldest = oldestFirst.next();
        oldestFirst.remove();
        return oldest;
    }
}
