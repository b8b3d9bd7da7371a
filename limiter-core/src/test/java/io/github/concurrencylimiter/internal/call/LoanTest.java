package io.github.concurrencylimiter.internal.call;

import static io.github.concurrencylimiter.testing.Leaks.eventually;
import static io.github.concurrencylimiter.testing.Limiters.hold;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static io.github.concurrencylimiter.testing.Outcomes.failureOf;
import static io.github.concurrencylimiter.testing.Outcomes.rejectionOf;
import static io.github.concurrencylimiter.testing.Outcomes.resultOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.InMemoryPermits;
import io.github.concurrencylimiter.testing.Leaks;
import io.github.concurrencylimiter.testing.ManualExecutor;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A permit is lent to one inner call at a time, and comes back when both have ended. */
class LoanTest {

    private final ManualExecutor resume = new ManualExecutor();
    private final ConcurrencyLimiter limiter = limiter(1, 5).resumeOn(resume).build();

    @AfterEach
    void nothingLeaked() {
        Leaks.assertNone(limiter);
        assertThat(CallContext.current()).isSameAs(CallContext.empty());
        assertThat(CallScope.current()).isSameAs(CallScope.empty());
    }

    private static Limiter inside(Permit holder, Limiter limiter) {
        return limiter.within(CallScope.empty().inside(holder));
    }

    /** Each way to hold a permit around some code. */
    enum Kind {
        BLOCKING((limiter, code) -> limiter.run(code::run)),
        WITH_PRIORITY((limiter, code) -> limiter.withPriority(Priority.HIGH).run(code::run)),
        ASYNC((limiter, code) -> resultOf(limiter.callAsync(() -> {
            code.run();
            return completedFuture(true);
        }))),
        PERMIT((limiter, code) -> {
            CallScope scope = CallScope.current();
            try (Permit permit = resultOf(limiter.within(scope).acquireAsync());
                    CallScope.Entry entry = scope.inside(permit).enter()) {
                code.run();
            }
        }),
        CONNECTION((limiter, code) -> {
            try (Permit permit = limiter.within(CallScope.current()).acquire();
                    CallScope.Entry entry = CallScope.lend(permit)) {
                code.run();
            }
        });

        @SuppressWarnings("ImmutableEnumChecker")
        final BiConsumer<Limiter, Runnable> around;

        Kind(BiConsumer<Limiter, Runnable> around) {
            this.around = around;
        }
    }

    @ParameterizedTest
    @EnumSource
    void noKindOfCallWaitsForItself(Kind outer) {
        Limiter impatient = limiter.withMaxWait(Duration.ZERO);
        ConcurrencyLimiter between = limiter(1, 0).build();
        AtomicInteger ran = new AtomicInteger();

        for (Kind middle : Kind.values()) {
            for (Kind inner : Kind.values()) {
                Runnable innermost = () -> inner.around.accept(impatient, ran::incrementAndGet);
                outer.around.accept(impatient, () -> middle.around.accept(impatient, innermost));
                outer.around.accept(impatient, () -> middle.around.accept(between, innermost));
            }
        }

        assertThat(ran).hasValue(50);
        assertThat(limiter.stats().admitted()).isEqualTo(50);
        Leaks.assertNone(between);
    }

    @ParameterizedTest
    @EnumSource
    void borrowerThatOutlivesItsHolderKeepsThePermit(Kind outer) {
        CompletableFuture<String> work = new CompletableFuture<>();
        AtomicReference<CompletableFuture<String>> inner = new AtomicReference<>();

        outer.around.accept(limiter, () -> inner.set(limiter.callAsync(() -> work)));

        assertThat(limiter.stats().running()).isOne();
        assertThat(limiter.isHeldByCurrentThread()).isFalse();
        work.complete("done");
        assertThat(resultOf(inner.get())).isEqualTo("done");
    }

    @Test
    void borrowerThatOutlivesAKeyedCallKeepsItsKeysShare() {
        ConcurrencyLimiter keyed = limiter(2, 0).maxConcurrentPerKey(1).build();
        Limiter alice = keyed.forKey("alice");

        try (Permit borrowed =
                alice.call(() -> alice.within(CallScope.current()).acquire())) {
            assertThat(rejectionOf(alice::acquire).reason()).isEqualTo(Reason.KEY_FULL);
        }

        Leaks.assertRoomFor(1, alice);
        Leaks.assertNone(keyed);
    }

    @Test
    void secondInnerCallTakesTheLoanAheadOfOtherWaitersAndIsNotCounted() {
        Permit holder = limiter.acquire();
        CompletableFuture<Permit> stranger = limiter.acquireAsync();
        Permit first = inside(holder, limiter).acquire();
        CompletableFuture<Permit> second = inside(holder, limiter).acquireAsync();
        Caller<Permit> third = Caller.queued(limiter, inside(holder, limiter)::acquire);

        first.close();
        resume.runAll();
        assertThat(third.result()).isNotDone();
        resultOf(second).close();
        third.get().close();

        assertThat(stranger).isNotDone();
        assertThat(limiter.stats())
                .extracting(
                        LimiterStats::admitted, LimiterStats::cancelled, LimiterStats::rejected, LimiterStats::waiting)
                .containsExactly(1L, 0L, 0L, 1);
        stranger.cancel(false);
        holder.close();
    }

    @Test
    void secondInnerCallTakesAPermitOfItsOwnIfThatComesFirst() {
        try (Permit holder = limiter.acquire();
                Permit first = inside(holder, limiter).acquire()) {
            CompletableFuture<Permit> second = inside(holder, limiter).acquireAsync();

            limiter.setMaxConcurrent(2);
            resume.runAll();

            assertThat(limiter.stats().running()).isEqualTo(2);
            resultOf(second).close();
        }
    }

    @Test
    void callThatEndedLendsNoMore() {
        Permit holder = limiter.acquire();
        Limiter inner = inside(holder, limiter);
        Permit first = inner.acquire();
        CompletableFuture<Permit> stranger = limiter.acquireAsync();
        CompletableFuture<Permit> second = inner.acquireAsync();

        holder.close();
        first.close();
        resume.runAll();

        assertThat(second).isNotDone();
        assertThat(inner.tryAcquire()).isEmpty();
        assertThat(inside(holder, limiter).tryAcquire()).isEmpty();
        second.cancel(false);
        resultOf(stranger).close();
    }

    @Test
    void waiterInsideACallThatEndedBorrowsFromTheOneAroundThat() {
        try (Permit outer = limiter.acquire()) {
            Permit middle = inside(outer, limiter).acquire();
            Limiter inner = limiter.within(CallScope.empty().inside(outer).inside(middle));
            Permit first = inner.acquire();
            CompletableFuture<Permit> second = inner.acquireAsync();

            middle.close();
            first.close();
            resume.runAll();

            resultOf(second).close();
        }
    }

    @Test
    void waiterThatIsCancelledBeforeItResumesPassesTheLoanOn() {
        try (Permit holder = limiter.acquire()) {
            Permit first = inside(holder, limiter).acquire();
            CompletableFuture<Permit> cancelled = inside(holder, limiter).acquireAsync();
            CompletableFuture<Permit> last = inside(holder, limiter).acquireAsync();

            first.close();
            cancelled.cancel(false);
            resume.runAll();

            resultOf(last).close();
        }
    }

    @Test
    void longLineOfWaitersThatCannotResumeGivesTheLoanBack() {
        ConcurrencyLimiter refusing = limiter(1, 20_000)
                .resumeOn(task -> {
                    throw new RejectedExecutionException();
                })
                .build();
        try (Permit holder = refusing.acquire()) {
            Limiter inner = inside(holder, refusing);
            Permit first = inner.acquire();
            List<CompletableFuture<Permit>> waiters =
                    Stream.generate(inner::acquireAsync).limit(20_000).toList();

            first.close();

            assertThat(waiters).allMatch(CompletableFuture::isCompletedExceptionally);
            inner.tryAcquire().orElseThrow().close();
        }
        Leaks.assertNone(refusing);
    }

    @Test
    void contextCarriesNoPermitToAnotherThread() {
        limiter.run(() -> {
            CallContext context = CallContext.current();
            Limiter impatient = limiter.withMaxWait(Duration.ZERO);
            assertThat(Caller.start(() -> context.call(() -> impatient.call(() -> "ran")))
                            .rejection()
                            .reason())
                    .isEqualTo(Reason.FULL);
        });
    }

    @Test
    void heavierBorrowerTakesTheDifferenceAtOnceOrIsRejected() {
        limiter.setMaxConcurrent(4);
        List<Permit> holders = hold(4, limiter);

        for (Permit holder : holders) {
            Limiter heavy = inside(holder, limiter).withWeight(4);
            assertThat(rejectionOf(() -> heavy.run(() -> {})).reason()).isEqualTo(Reason.FULL);
            assertThat(rejectionOf(heavy.acquireAsync()).reason()).isEqualTo(Reason.FULL);
        }
        holders.forEach(Permit::close);

        limiter.run(() -> {
            CompletableFuture<Permit> waitsForThisCall = limiter.withWeight(4).acquireAsync();
            limiter.withWeight(3).run(() -> {
                assertThat(limiter.stats().running()).isEqualTo(3);
                limiter.withWeight(100)
                        .run(() -> assertThat(limiter.stats().running()).isEqualTo(4));
            });
            assertThat(limiter.stats().running()).isOne();
            waitsForThisCall.cancel(false);
        });
    }

    @Test
    void heavierBorrowerTakesTheDifferenceFromItsKeysShareToo() {
        ConcurrencyLimiter keyed = limiter(9, 0).maxConcurrentPerKey(3).build();
        Limiter alice = keyed.forKey("alice");

        alice.run(() -> {
            alice.withWeight(2).run(() -> Leaks.assertRoomFor(1, alice));
            alice.withWeight(5).run(() -> assertThat(keyed.stats().running()).isEqualTo(3));
            try (Permit other = alice.acquire()) {
                assertThat(rejectionOf(() -> alice.withWeight(3).run(() -> {})).reason())
                        .isEqualTo(Reason.KEY_FULL);
            }
        });

        Leaks.assertRoomFor(3, alice);
        Leaks.assertNone(keyed);
    }

    @Test
    void asyncBorrowerClaimsItsKeysShareInAStoreAndMayLeaveMeanwhile() {
        InMemoryPermits cluster = new InMemoryPermits();
        ManualExecutor network = new ManualExecutor();
        ConcurrencyLimiter shared = limiter(1, 0)
                .maxConcurrentPerKey(1)
                .permitStore(cluster.store(network))
                .resumeOn(network)
                .build();
        CompletableFuture<Permit> holder = shared.acquireAsync();
        network.runAll();
        Limiter host = inside(resultOf(holder), shared).forKey("host");

        host.acquireAsync().cancel(false);
        network.runAll();
        CompletableFuture<Permit> borrower = host.acquireAsync();
        network.runAll();

        assertThat(cluster.unreleased()).isEqualTo(2);
        resultOf(holder).close();
        resultOf(borrower).close();
        assertThat(cluster.unreleased()).isZero();
        Leaks.assertIdle(shared::stats);
    }

    @Test
    void shareFunctionThatThrowsForABorrowerLosesNoLoan() {
        ConcurrencyLimiter keyed = limiter(1, 0)
                .maxConcurrentPerKey(1)
                .keyShare(key -> {
                    throw new UnsupportedOperationException();
                })
                .build();

        keyed.run(() -> {
            for (Limiter broken : List.of(keyed.forKey("a"), keyed.forKey("a").withWeight(2))) {
                assertThatThrownBy(() -> broken.run(() -> {})).isInstanceOf(UnsupportedOperationException.class);
                assertThat(failureOf(broken.callAsync(() -> completedFuture(1))))
                        .isInstanceOf(UnsupportedOperationException.class);
            }
            keyed.run(() -> {});
        });
        Leaks.assertNone(keyed);
    }

    @Test
    void overloadThatABorrowerMeetsLowersAnAdaptiveLimitWhileItsHolderRuns() {
        ConcurrencyLimiter adaptive = limiter(100, 0).adaptive(true).build();
        List<Permit> holders = hold(8, adaptive);

        holders.forEach(holder -> inside(holder, adaptive).acquire().closeAsOverloaded());

        assertThat(adaptive.stats().limit()).isLessThan(8);
        holders.forEach(Permit::close);
        Leaks.assertIdle(adaptive::stats);
    }

    @Test
    void retainedCallKeepsItsPermitAndStillLends() {
        CallScope.Entry[] retained = new CallScope.Entry[1];
        CallScope scope = limiter.call(() -> {
            retained[0] = CallScope.current().retain(limiter);
            return CallScope.current();
        });

        assertThat(limiter.tryAcquire()).isEmpty();
        limiter.within(scope).tryAcquire().orElseThrow().close();
        retained[0].close();
        retained[0].close();

        assertThatThrownBy(() -> scope.retain(limiter)).hasMessage("This scope is inside no call of limiter 'orders'");
    }

    @Test
    void permitThatIsLentOnAThreadOutlivesTheContextInWhichItWasTaken() {
        Permit connection = limiter.acquire();
        CallScope.Entry entry = CallContext.empty().withTenant("acme").call(() -> CallScope.lend(connection));

        assertThat(CallContext.current()).isEqualTo(CallContext.empty());
        assertThat(limiter.isHeldByCurrentThread()).isTrue();
        resultOf(CompletableFuture.runAsync(entry::close));
        assertThat(limiter.isHeldByCurrentThread()).isFalse();
        connection.close();
    }

    @Test
    void permitThatAResumedCallLeavesOpenIsNotLentToTheNextOnItsThread() {
        ConcurrencyLimiter database = limiter(1, 0).build();
        try (Permit connection = database.acquire()) {
            Permit full = limiter.acquire();
            CompletableFuture<CallScope.Entry> lent =
                    limiter.callAsync(() -> completedFuture(CallScope.lend(connection)));
            full.close();
            resume.runAll();

            assertThat(lent).isCompleted();
            assertThat(database.isHeldByCurrentThread()).isFalse();
        }
    }

    @Test
    void permitThatAnExecutorsTaskLeavesOpenIsNotLentToTheNext() throws Exception {
        LimitedExecutor executor =
                LimitedExecutor.builder("mail").maxConcurrent(1).queueSize(5).build();
        try (Permit connection = limiter.acquire()) {
            CompletableFuture<Void> queued = new CompletableFuture<>();
            executor.execute(() -> {
                queued.join();
                CallScope.lend(connection);
            });
            Future<Boolean> next = executor.submit(limiter::isHeldByCurrentThread);
            queued.complete(null);

            assertThat(next.get()).isFalse();
        } finally {
            executor.shutdown();
        }
    }

    @Test
    void fallbacksInsideEachOtherKeepEachLoanOnce() {
        try (Permit held = limiter.acquire();
                CallScope.Entry entry = CallScope.empty().inside(held).enter()) {
            assertThat(resultOf(retry(limiter(0, 0).build(), 12))).endsWith("inside 1 calls]");
        }
    }

    private static CompletableFuture<String> retry(Limiter full, int times) {
        return times == 0
                ? completedFuture(CallScope.current().toString())
                : full.callAsync(() -> completedFuture("ran"), rejection -> retry(full, times - 1));
    }

    @Test
    void callsThatEachOutliveTheOneBeforeLeaveNoChainBehind() {
        Permit last = limiter.acquire();
        WeakReference<Permit> early = null;
        for (int i = 0; i < 10; i++) {
            Permit next = inside(last, limiter).acquire();
            last.close();
            last = next;
            early = i == 2 ? new WeakReference<>(next) : early;
        }

        WeakReference<Permit> forgotten = early;
        eventually().until(() -> {
            System.gc();
            return forgotten.get() == null;
        });
        assertThat(limiter.stats().running()).isOne();
        last.close();
    }
}
