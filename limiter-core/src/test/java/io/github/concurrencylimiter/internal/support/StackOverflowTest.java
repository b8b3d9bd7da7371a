package io.github.concurrencylimiter.internal.support;

import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.fixtures.ChildJvm;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.Leaks;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A stack that overflows in the middle of a call loses no permit, and leaves no lock held. */
class StackOverflowTest {

    @TempDir
    Path folder;

    @Test
    @Tag("stress")
    void overflowLeavesTheLimiterWhole() throws Exception {
        overflowWith("-XX:+TieredCompilation", Recursions.class.getName());
    }

    /** Each way of running a method lays out its frame differently. */
    @Tag("slow")
    @ParameterizedTest
    @ValueSource(strings = {"-Xint", "-XX:TieredStopAtLevel=1", "-XX:-TieredCompilation"})
    void whicheverCompilerRuns(String mode) throws Exception {
        overflowWith(mode, Recursions.class.getName());
    }

    /**
     * The compiler moves an inlined check to the start of the compiled method. Left alone it seldom makes the worst
     * choice: to start one just after a permit is taken, and to inline a nested call into it.
     */
    @Test
    void nestedCallInlinedAfterTheAdmission() throws Exception {
        overflowWith(
                "-XX:-TieredCompilation",
                "-Xbatch",
                "-XX:CompileCommand=dontinline,*OfTask::relay",
                "-XX:CompileCommand=dontinline,*BlockingCalls::callAsBaseInLane",
                "-XX:CompileCommand=inline,*Limiter*::call*",
                "-XX:CompileCommand=inline,*AsyncCalls::submit",
                "-XX:CompileCommand=inline,*BlockingCalls::callAsBase",
                "-XX:CompileCommand=inline,*Gate::tryEnter*",
                "-XX:CompileCommand=inline,*Recursions*::get",
                "-XX:CompileCommand=inline,*Recursions*::call",
                "-XX:CompileCommand=inline,*Recursions::lambda*",
                NestedRecursions.class.getName());
    }

    /** The adaptive limit loads classes as it first needs them, and that takes far more stack than a call checks for. */
    @Test
    void overflowInTheAdaptiveLimitStillHandsThePermitOn() {
        AtomicBoolean overflowsNext = new AtomicBoolean();
        ConcurrencyLimiter.Builder builder = limiter(1, 1).adaptive(true);
        ((TimeSettings) builder).clock(() -> {
            if (overflowsNext.getAndSet(false)) {
                throw new StackOverflowError();
            }
            return System.nanoTime();
        });
        ConcurrencyLimiter limiter = builder.build();
        Permit permit = limiter.acquire();
        CompletableFuture<String> waiting = limiter.callAsync(() -> completedFuture("ran"));

        overflowsNext.set(true);
        assertThatThrownBy(permit::close).isInstanceOf(StackOverflowError.class);

        assertThat(waiting).succeedsWithin(Leaks.PATIENCE).isEqualTo("ran");
        assertThat(limiter.stats().running()).isZero();
    }

    private void overflowWith(String... arguments) throws Exception {
        assertThat(ChildJvm.run(folder, Duration.ofMinutes(10), arguments)).contains("damaged: []");
    }

    /** In a JVM of its own, since an overflow in a class's initializer would spoil that class for the other tests. */
    static final class Recursions {
        private static final int TRIALS = 50;
        private static final int STACK_BYTES = 256 * 1024;
        private static final int UNREACHABLE = 1_000_000;
        private static final List<String> damaged = new ArrayList<>();

        @SuppressWarnings("FutureReturnValueIgnored") // What counts is the state that each loop leaves.
        public static void main(String[] arguments) throws Exception {
            Supplier<ConcurrencyLimiter.Builder> fixed = Recursions::fixed;
            Supplier<ConcurrencyLimiter.Builder> keyed = Recursions::keyed;
            Supplier<ConcurrencyLimiter.Builder> adaptive = () -> fixed.get().adaptive(true);
            Supplier<ConcurrencyLimiter.Builder> tracked = () -> fixed.get().warnIfHeldFor(Duration.ofHours(1));

            tryOut("plain call", fixed, limiter -> callAtEachLevel(limiter));
            tryOut("keyed call", keyed, limiter -> callAtEachLevel(limiter.forKey("a")));
            tryOut("adaptive call", adaptive, limiter -> callAtEachLevel(limiter));
            tryOut("nested keys", keyed, limiter -> nestKeys(limiter, 0));
            tryOut("nested calls", fixed, limiter -> nest(limiter));
            tryOut("nested async", fixed, limiter -> nestAsync(limiter));
            tryOut("call in a context", fixed, limiter -> callAtEachLevel(limiter.withPriority(Priority.HIGH)));
            tryOut("plain permit", fixed, limiter -> holdAtEachLevel(limiter));
            tryOut("keyed permit", keyed, limiter -> holdAtEachLevel(limiter.forKey("a")));
            tryOut("plain async", fixed, limiter -> loopAsync(limiter));
            tryOut("keyed async", keyed, limiter -> loopAsync(limiter.forKey("a")));
            tryOut("adaptive async", adaptive, limiter -> loopAsync(limiter));
            tryOut("tracked call", tracked, limiter -> callAtEachLevel(limiter.withWeight(2)));
            tryOut("tracked permit", tracked, limiter -> holdAtEachLevel(limiter.withWeight(2)));
            // Once on a shallow stack, to load the classes of a hand-off.
            new HandOff(limiter(1, 1).build(), false).callWhileAnotherQueues();
            tryOut("hand-off", () -> limiter(1, 1), limiter -> new HandOff(limiter, false).callOnTheWayUp());
            tryOut("hand-off of a permit", () -> limiter(1, 1), limiter -> new HandOff(limiter, true).callOnTheWayUp());
            System.out.println("damaged: " + damaged);
        }

        private static ConcurrencyLimiter.Builder fixed() {
            return limiter(UNREACHABLE, 0);
        }

        private static ConcurrencyLimiter.Builder keyed() {
            return fixed().maxConcurrentPerKey(UNREACHABLE);
        }

        private static void callAtEachLevel(Limiter limiter) {
            if (limiter.call(() -> true)) {
                callAtEachLevel(limiter);
            }
        }

        private static void nestKeys(ConcurrencyLimiter limiter, int key) {
            limiter.forKey(key).run(() -> nestKeys(limiter, key + 1));
        }

        private static void nest(Limiter limiter) {
            if (limiter.call(() -> limiter.call(() -> limiter.call(() -> true)))) {
                nest(limiter);
            }
        }

        private static CompletableFuture<Void> nestAsync(Limiter limiter) {
            return limiter.callAsync(() -> limiter.callAsync(() -> completedFuture(true)))
                    .thenCompose(done -> nestAsync(limiter));
        }

        private static void holdAtEachLevel(Limiter limiter) {
            try (Permit permit = limiter.acquire()) {
                if (permit != null) {
                    holdAtEachLevel(limiter);
                }
            }
        }

        private static CompletableFuture<Void> loopAsync(Limiter limiter) {
            return limiter.callAsync(() -> completedFuture(true)).thenCompose(done -> loopAsync(limiter));
        }

        private static void tryOut(
                String kind, Supplier<ConcurrencyLimiter.Builder> builder, Consumer<ConcurrencyLimiter> recursion)
                throws Exception {
            for (int trial = 0; trial < TRIALS; trial++) {
                ConcurrencyLimiter limiter = builder.get().build();
                // Each trial starts a little deeper, so that the stack ends in another place of the call.
                int padding = trial;
                Thread thread =
                        new Thread(null, () -> overflow(padding, () -> recursion.accept(limiter)), kind, STACK_BYTES);
                thread.setDaemon(true);
                thread.start();
                thread.join(Duration.ofMinutes(1).toMillis());
                if (thread.isAlive()) {
                    damaged.add(kind + " did not end");
                    return;
                }
                try {
                    LimiterStats stats =
                            Caller.start(limiter::stats).result().get(Leaks.PATIENCE.toSeconds(), TimeUnit.SECONDS);
                    if (stats.running() != 0 || stats.waiting() != 0) {
                        damaged.add(kind + " left " + stats.running() + " running, " + stats.waiting() + " waiting");
                        return;
                    }
                } catch (TimeoutException stillLocked) {
                    damaged.add(kind + " kept the lock");
                    return;
                }
            }
        }

        private static void overflow(int padding, Runnable recursion) {
            if (padding > 0) {
                overflow(padding - 1, recursion);
                return;
            }
            try {
                recursion.run();
            } catch (StackOverflowError expected) {
                // What it leaves behind is the point.
            }
        }
    }

    /** Makes the deepest call that is still admitted, which must then wake a waiter on what stack it has left. */
    @SuppressWarnings("ThreadPriorityCheck") // Parking would take more stack than is left, and spinning a whole core.
    private static final class HandOff {
        private final Limiter limiter;
        private final boolean takesPermit;
        private final Thread waiter;
        private volatile boolean admitted;

        HandOff(Limiter limiter, boolean takesPermit) {
            this.takesPermit = takesPermit;
            this.limiter = limiter;
            waiter = new Thread(() -> {
                while (!admitted) {
                    Thread.yield();
                }
                limiter.run(() -> {});
            });
            waiter.setDaemon(true);
            waiter.start();
        }

        @SuppressWarnings("InfiniteRecursion") // It finds the end of the stack.
        void callOnTheWayUp() {
            try {
                callOnTheWayUp();
            } catch (StackOverflowError tooDeep) {
                if (admitted) {
                    return;
                }
                callWhileAnotherQueues();
            }
        }

        void callWhileAnotherQueues() {
            if (takesPermit) {
                try (Permit permit = limiter.acquire()) {
                    letAnotherQueue();
                }
            } else {
                limiter.run(this::letAnotherQueue);
            }
            while (waiter.isAlive()) {
                Thread.yield();
            }
        }

        private void letAnotherQueue() {
            admitted = true;
            while (LockSupport.getBlocker(waiter) == null) {
                Thread.yield();
            }
        }
    }

    /** Apart from the others, since the compiler inlines a task only where it has seen few kinds of them. */
    static final class NestedRecursions {

        @SuppressWarnings("FutureReturnValueIgnored") // What counts is the state that each loop leaves.
        public static void main(String[] arguments) throws Exception {
            Limiter inner = Recursions.fixed().build();
            Recursions.tryOut("keyed call", Recursions::keyed, outer -> callAround(outer.forKey("a"), inner));
            Recursions.tryOut("plain async", Recursions::fixed, outer -> loopAround(outer, inner));
            System.out.println("damaged: " + Recursions.damaged);
        }

        private static void callAround(Limiter outer, Limiter inner) {
            if (outer.call(() -> inner.call(() -> true))) {
                callAround(outer, inner);
            }
        }

        private static CompletableFuture<Void> loopAround(Limiter outer, Limiter inner) {
            return outer.callAsync(() -> inner.callAsync(() -> completedFuture(true)))
                    .thenCompose(done -> loopAround(outer, inner));
        }
    }
}
