package io.github.concurrencylimiter.proofs;

import static io.github.concurrencylimiter.Priority.HIGH;
import static io.github.concurrencylimiter.Priority.LOW;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.SaturationPolicy;
import io.github.concurrencylimiter.testing.InMemoryPermits;
import io.github.concurrencylimiter.testing.ManualExecutor;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** The races of the real gate. A lost wake-up shows as a thread that hangs, or as a call that still waits. */
@SuppressWarnings({"FutureReturnValueIgnored", "ImmutableEnumChecker"}) // A call that never ends shows in the counts.
enum Races {
    FAST_PATH_AGAINST_QUEUE(() -> twoBlockingCalls(QueueOrder.FAIR)),
    UNFAIR_FAST_PATH_AGAINST_QUEUE(() -> twoBlockingCalls(QueueOrder.UNFAIR)),
    INTERRUPT_AGAINST_GRANT(() -> interruptAgainstGrant(QueueOrder.FAIR)),
    UNFAIR_INTERRUPT_AGAINST_GRANT(() -> interruptAgainstGrant(QueueOrder.UNFAIR)),

    START_OF_TIMEOUT_AGAINST_GRANT(() -> {
        Race race = new Race(limiter(1, 1));
        Permit held = race.limiter.acquire();
        return race.between(race::callAsync, held::close).then(() -> {
            race.assertSettled(2);
            assertTrue(race.timer.isIdle(), "no tick is left");
        });
    }),

    TIMEOUT_AGAINST_GRANT(() -> {
        Race race = new Race(limiter(1, 2).queueTimeout(Duration.ofNanos(10)));
        Permit held = race.limiter.acquire();
        CompletableFuture<Boolean> first = race.callAsync();
        race.timer.advance(1);
        CompletableFuture<Boolean> next = race.callAsync();
        return race.between(() -> race.timer.advance(9), held::close).then(() -> {
            assertEquals(race.assertSettled(3).rejected(Reason.TIMEOUT) == 0, first.getNow(null));
            assertEquals(true, next.getNow(null));
        });
    }),

    TICK_AGAINST_THE_NEXT_WAITER(() -> {
        Race race = new Race(limiter(0, 2).queueTimeout(Duration.ofNanos(10)));
        race.callAsync();
        return race.between(() -> race.timer.advance(10), race::callAsync).then(() -> {
            race.timer.advance(20);
            assertEquals(2, race.assertSettled(2).rejected(Reason.TIMEOUT));
        });
    }),

    EVICTION_AGAINST_GRANT(() -> {
        Race race = new Race(limiter(1, 1).queueOrder(QueueOrder.NEWEST_FIRST));
        Permit held = race.limiter.acquire();
        CompletableFuture<Boolean> oldest = race.callAsync();
        return race.between(race::callAsync, held::close).then(() -> {
            LimiterStats stats = race.assertSettled(3);
            assertEquals(stats.rejected(Reason.EVICTED) == 0, oldest.getNow(null));
            assertEquals(0, stats.rejected(Reason.FULL));
        });
    }),

    CANCEL_AGAINST_GRANT_AND_RESUMPTION(() -> {
        Race race = new Race(limiter(1, 1));
        Permit held = race.limiter.acquire();
        CompletableFuture<Permit> call = race.limiter.acquireAsync();
        Runnable grant = () -> {
            held.close();
            race.resume.runAll();
        };
        return race.between(() -> call.cancel(false), grant).then(() -> {
            if (!call.isCancelled()) {
                assertEquals(1, race.limiter.stats().running());
                call.join().close();
            }
            race.assertSettled(2);
        });
    }),

    SHRINKING_AGAINST_FAST_PATH(() -> {
        // Unfair, where the guard does not stop a newcomer.
        Race race = new Race(limiter(1, 0).queueOrder(QueueOrder.UNFAIR));
        AtomicLong admittedWhenShrunk = new AtomicLong();
        Runnable shrink = () -> {
            race.limiter.setMaxConcurrent(0);
            admittedWhenShrunk.set(race.limiter.stats().admitted());
        };
        return race.between(() -> race.limiter.run(() -> {}, rejection -> {}), shrink)
                .then(() -> assertEquals(
                        admittedWhenShrunk.get(), race.assertSettled(1).admitted()));
    }),

    GROWING_AGAINST_ARRIVAL(() -> {
        Race race = new Race(limiter(0, 1));
        return race.between(race::callAsync, () -> race.limiter.setMaxConcurrent(1))
                .then(() -> race.assertSettled(1));
    }),

    LENDING_AGAINST_THE_HOLDERS_END(() -> {
        Race race = new Race(limiter(1, 0));
        Permit holder = race.limiter.acquire();
        AtomicReference<Permit> inner = new AtomicReference<>();
        return race.between(() -> inside(holder, race).tryAcquire().ifPresent(inner::set), holder::close)
                .then(() -> {
                    assertEquals(
                            inner.get() == null ? 0 : 1, race.limiter.stats().running());
                    if (inner.get() != null) {
                        inner.get().close();
                    }
                    assertEquals(0, race.limiter.stats().running());
                });
    }),

    BORROWERS_END_AGAINST_THE_HOLDERS_END(() -> {
        Race race = new Race(limiter(1, 0));
        Permit holder = race.limiter.acquire();
        Permit borrower = inside(holder, race).acquire();
        return race.between(borrower::close, holder::close).then(() -> race.assertSettled(1));
    }),

    TWO_INNER_CALLS_FOR_ONE_LOAN(() -> {
        Race race = new Race(limiter(1, 1));
        Permit holder = race.limiter.acquire();
        Limiter inner = inside(holder, race);
        Runnable call = () -> race.callAlone(inner);
        return race.between(call, call).then(() -> {
            holder.close();
            race.assertSettled(1);
        });
    }),

    TWO_TRIES_FOR_ONE_LOAN(() -> {
        Race race = new Race(limiter(1, 0));
        Permit holder = race.limiter.acquire();
        Limiter inner = inside(holder, race);
        AtomicLong borrowers = new AtomicLong();
        Runnable attempt = () -> inner.tryAcquire().ifPresent(permit -> borrowers.incrementAndGet());
        return race.between(attempt, attempt).then(() -> assertEquals(1, borrowers.get()));
    }),

    LOAN_AGAINST_A_PERMIT_OF_ITS_OWN(() -> {
        Race race = new Race(limiter(2, 1));
        Permit holder = race.limiter.acquire();
        Permit other = race.limiter.acquire();
        Limiter inner = inside(holder, race);
        Permit borrower = inner.acquire();
        CompletableFuture<Permit> waiter = inner.acquireAsync();
        return race.between(borrower::close, other::close).then(() -> {
            race.resume.runAll();
            int own = race.limiter.stats().running() - 1;
            waiter.getNow(null).close();
            holder.close();
            race.assertSettled(2 + own);
        });
    }),

    CANCEL_AGAINST_A_LOAN(() -> {
        Race race = new Race(limiter(1, 2));
        Permit holder = race.limiter.acquire();
        Limiter inner = inside(holder, race);
        Permit borrower = inner.acquire();
        CompletableFuture<Permit> cancelled = inner.acquireAsync();
        CompletableFuture<Permit> next = inner.acquireAsync();
        return race.between(() -> cancelled.cancel(false), borrower::close).then(() -> {
            race.resume.runAll();
            next.getNow(null).close();
            holder.close();
            race.assertSettled(1 + (int) race.limiter.stats().cancelled());
        });
    }),

    CANCEL_AGAINST_A_BORROWERS_SHARE(() -> {
        Race race = new Race(limiter(2, 1).maxConcurrentPerKey(1));
        Permit holder = race.limiter.acquire();
        Permit other = race.limiter.forKey("a").acquire();
        Limiter inner = inside(holder, race).forKey("a");
        CompletableFuture<Permit> borrower = inner.acquireAsync();
        Runnable grant = () -> {
            other.close();
            race.resume.runAll();
        };
        return race.between(() -> borrower.cancel(false), grant).then(() -> {
            if (!borrower.isCancelled()) {
                borrower.getNow(null).close();
            }
            inner.tryAcquire().orElseThrow().close();
            holder.close();
            race.assertSettled(2 + (int) race.limiter.stats().cancelled());
        });
    }),

    CLOSE_AGAINST_CLOSE(() -> {
        Race race = new Race(limiter(1, 0));
        Permit held = race.limiter.acquire();
        return race.between(held::close, held::close).then(() -> race.assertSettled(1));
    }),

    TRY_ACQUIRE_AGAINST_A_FAIR_GRANT(() -> {
        Race race = new Race(limiter(1, 1));
        Permit held = race.limiter.acquire();
        race.callAsync();
        return race.between(() -> assertFalse(race.limiter.tryAcquire().isPresent(), "overtook"), held::close)
                .then(() -> race.assertSettled(3));
    }),

    UNFAIR_RELEASES_AGAINST_A_NUDGED_WAITER(() -> {
        Race race = new Race(limiter(2, 2).queueOrder(QueueOrder.UNFAIR));
        Permit first = race.limiter.acquire();
        Permit second = race.limiter.acquire();
        AtomicReference<Permit> woken = new AtomicReference<>();
        Runnable queueBehindAndRelease = () -> {
            race.callAsync();
            first.close();
            second.close();
        };
        return race.between(() -> woken.set(race.limiter.acquire()), queueBehindAndRelease)
                .then(() -> {
                    assertEquals(0, race.limiter.stats().waiting(), "waiting beside a free permit");
                    woken.get().close();
                    race.assertSettled(4);
                });
    }),

    FORGETTING_A_KEY_AGAINST_ITS_NEXT_CALL(() -> {
        Race race = new Race(limiter(2, 2).maxConcurrentPerKey(1));
        Limiter tenant = race.limiter.forKey("a");
        Permit held = tenant.acquire();
        return race.between(held::close, tenant::acquireAsync).then(() -> {
            assertEquals(1, race.limiter.stats().running());
            assertFalse(tenant.tryAcquire().isPresent(), "above the key's share");
        });
    }),

    TWO_BLOCKING_CALLS_OF_ONE_KEY(() -> {
        Race race = new Race(limiter(2, 1).maxConcurrentPerKey(1).queueSizePerKey(1));
        Runnable call = () -> race.callAlone(race.limiter.forKey("a"));
        return race.between(call, call).then(() -> race.assertSettled(2));
    }),

    BLOCKING_CALL_WITH_A_KEY_AGAINST_FAST_PATH(() -> {
        Race race = new Race(limiter(1, 1).maxConcurrentPerKey(1).queueSizePerKey(1));
        return race.between(() -> race.callAlone(race.limiter.forKey("a")), () -> race.callAlone(race.limiter))
                .then(() -> race.assertSettled(2));
    }),

    HEAVY_AGAINST_LIGHT_ON_THE_FAST_PATH(() -> {
        Race race = new Race(limiter(3, 0));
        Runnable light = () -> {
            race.limiter.tryAcquire();
            assertTrue(race.limiter.stats().admitted() <= 1, "a weight counted as calls");
        };
        return race.between(race.limiter.withWeight(3)::tryAcquire, light).then(() -> {
            LimiterStats stats = race.limiter.stats();
            assertEquals(List.of(1L, 1L), List.of(stats.admitted(), stats.rejected()));
            assertEquals(stats.running(), stats.peakRunning());
        });
    }),

    TWO_CALLS_FOR_THE_LAST_PERMIT_BEFORE_A_RESERVE(() -> {
        Race race = new Race(limiter(2, 0).reserve(HIGH, 1));
        return race.between(race.limiter::tryAcquire, race.limiter::tryAcquire)
                .then(() -> assertEquals(1, race.limiter.stats().running()));
    }),

    RESIZE_AGAINST_A_WEIGHT_ABOVE_THE_LIMIT(() -> {
        Race race = new Race(limiter(2, 1));
        return race.between(() -> race.callAlone(race.limiter.withWeight(3)), () -> race.limiter.setMaxConcurrent(3))
                .then(() -> race.assertSettled(1));
    }),

    CANCEL_OF_A_HEAVY_WAITER_AGAINST_A_LIGHT_ARRIVAL(() -> {
        Race race = new Race(limiter(2, 2));
        race.limiter.acquire();
        CompletableFuture<Permit> heavy = race.limiter.withWeight(2).acquireAsync();
        return race.between(() -> heavy.cancel(false), race.limiter::acquireAsync)
                .then(() -> assertEquals(2, race.limiter.stats().running(), "waiting beside a free permit"));
    }),

    UNFAIR_NEWCOMER_AGAINST_A_HEAVY_WAITERS_PERMITS(() -> {
        Race race = new Race(limiter(2, 1).queueOrder(QueueOrder.UNFAIR));
        Permit held = race.limiter.acquire();
        race.limiter.withWeight(2).acquireAsync();
        return race.between(() -> assertFalse(race.limiter.tryAcquire().isPresent(), "overtook"), held::close)
                .then(() -> assertEquals(2, race.limiter.stats().running()));
    }),

    OWN_TIMEOUT_AGAINST_EVICTION_BY_PRIORITY(() -> {
        Race race = new Race(limiter(0, 1));
        race.limiter.withPriority(LOW).withMaxWait(Duration.ofNanos(10)).acquireAsync();
        return race.between(() -> race.timer.advance(10), race.limiter.withPriority(HIGH)::acquireAsync)
                .then(() -> {
                    LimiterStats stats = race.limiter.stats();
                    assertEquals(List.of(1L, 1L, 1), List.of(stats.rejected(), stats.rejected(LOW), stats.waiting()));
                });
    }),

    UNFAIR_NEWCOMERS_PEAK_AGAINST_A_RESIZE(() -> {
        Race race = new Race(limiter(2, 0).queueOrder(QueueOrder.UNFAIR));
        // Newcomers ignore the guard only after the gate's first decision.
        race.limiter.setQueueSize(0);
        return race.between(race.limiter::tryAcquire, () -> race.limiter.setMaxConcurrent(3))
                .then(() -> assertEquals(1, race.limiter.stats().peakRunning()));
    }),

    OBSERVE_ONLY_AGAINST_ARRIVAL(() -> {
        Race race = new Race(limiter(0, 1));
        return race.between(race::callAsync, () -> race.limiter.setObserveOnly(true))
                .then(() -> assertEquals(1, race.assertSettled(1).admitted()));
    }),

    CANCEL_AGAINST_THE_LISTING_OF_A_HOLDER(() -> {
        Race race = new Race(limiter(0, 1).trackHolders(true));
        CompletableFuture<Permit> call = race.limiter.acquireAsync();
        return race.between(() -> call.cancel(false), () -> race.limiter.setMaxConcurrent(1))
                .then(() -> {
                    race.assertSettled(1);
                    assertEquals(List.of(), race.limiter.holders());
                });
    }),

    END_OF_TRACKING_AGAINST_ADMISSION(() -> {
        Race race = new Race(limiter(1, 0).trackHolders(true));
        return race.between(race.limiter::tryAcquire, () -> race.limiter.setTrackHolders(false))
                .then(() -> assertEquals(List.of(), race.limiter.holders()));
    }),

    NEXT_MINUTE_OF_THE_PEAK_AGAINST_A_BURST(() -> {
        Race race = new Race(limiter(2, 0));
        long minute = Duration.ofMinutes(1).toNanos();
        race.callAlone(race.limiter);
        Runnable burst = () -> {
            race.callAlone(race.limiter.withWeight(2));
            assertEquals(2, race.limiter.stats().peakRunning(), "the peak at once");
        };
        return race.between(() -> race.timer.advance(minute), burst).then(() -> {
            assertEquals(2, race.limiter.stats().peakRunning());
            race.timer.advance(minute);
            race.timer.advance(minute);
            assertEquals(0, race.limiter.stats().peakRunning(), "the peak two minutes later");
        });
    }),

    /** The store never polls, so nothing makes up for a lost hint. */
    HINT_AGAINST_THE_STORES_REFUSAL(() -> {
        InMemoryPermits permits = new InMemoryPermits();
        Permit elsewhere = new Race(limiter(1, 0).permitStore(permits.store())).limiter.acquire();
        Race race = new Race(limiter(1, 1).permitStore(permits.store()));
        return race.between(race::callAsync, elsewhere::close).then(() -> {
            race.assertSettled(1);
            assertEquals(0, permits.unreleased());
        });
    }),

    CANCEL_AGAINST_THE_STORES_GRANT(() -> {
        InMemoryPermits permits = new InMemoryPermits();
        ManualExecutor network = new ManualExecutor();
        Race race = new Race(limiter(1, 1).permitStore(permits.store(network)));
        CompletableFuture<Boolean> call = race.callAsync();
        return race.between(() -> call.cancel(false), network::runAll).then(() -> {
            race.assertSettled(1);
            assertEquals(0, permits.unreleased());
        });
    }),

    /** A refusal without the lock must not outlive the fullness that it saw. */
    SUBMISSION_AGAINST_A_FINISHING_WORKER(() -> {
        ExecutorRace race = new ExecutorRace(SaturationPolicy.DISCARD, 3);
        return race.between(race::submit, race.pool::runAll).then(() -> {
            race.assertEveryTaskEnded();
            race.submit();
            assertEquals(1, race.executor.stats().running(), "refused while idle");
            race.submit();
            assertEquals(1, race.executor.stats().waiting(), "refused with room in the queue");
        });
    }),

    EVICTION_OF_A_TASK_AGAINST_ITS_WORKER(() -> {
        ExecutorRace race = new ExecutorRace(SaturationPolicy.DISCARD_OLDEST, 2);
        return race.between(race::submit, race.pool::runAll).then(race::assertEveryTaskEnded);
    }),

    SHUTDOWN_AGAINST_SUBMISSION(() -> {
        ExecutorRace race = new ExecutorRace(SaturationPolicy.ABORT, 0);
        return race.between(race::submit, race.executor::shutdown).then(() -> {
            assertEquals(race.executor.stats().admitted() == 0, race.executor.isTerminated(), "terminated");
            race.assertEveryTaskEnded();
            assertTrue(race.executor.isTerminated(), "terminated");
        });
    });

    final Supplier<Racing> setUp;

    Races(Supplier<Racing> setUp) {
        this.setUp = setUp;
    }

    private static Limiter inside(Permit holder, Race race) {
        return race.limiter.within(CallScope.empty().inside(holder));
    }

    private static Racing twoBlockingCalls(QueueOrder order) {
        Race race = new Race(limiter(1, 1).queueOrder(order));
        Runnable call = () -> race.callAlone(race.limiter);
        return race.between(call, call).then(() -> race.assertSettled(2));
    }

    /** The permit must reach the call behind the interrupted one, and the flag must stay set whichever wins. */
    private static Racing interruptAgainstGrant(QueueOrder order) {
        Race race = new Race(limiter(1, 2).queueOrder(order));
        Permit held = race.limiter.acquire();
        Interruptible waiter = new Interruptible();
        Runnable call =
                () -> race.limiter.run(() -> {}, rejection -> assertEquals(Reason.INTERRUPTED, rejection.reason()));
        Runnable interruptAndRelease = () -> {
            waiter.interrupt();
            held.close();
            race.callAlone(race.limiter);
        };
        return race.between(() -> waiter.run(call), interruptAndRelease).then(() -> race.assertSettled(3));
    }

    /** Keeps an interrupt from outliving its race, since Lincheck uses its threads again. */
    private static final class Interruptible {
        private Thread thread;
        private boolean interrupted;

        void run(Runnable call) {
            synchronized (this) {
                thread = Thread.currentThread();
            }
            call.run();
            synchronized (this) {
                thread = null;
                assertEquals(interrupted, Thread.interrupted(), "the flag");
            }
        }

        synchronized void interrupt() {
            if (thread != null) {
                interrupted = true;
                thread.interrupt();
            }
        }
    }
}
