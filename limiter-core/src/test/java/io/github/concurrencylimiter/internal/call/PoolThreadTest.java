package io.github.concurrencylimiter.internal.call;

import static io.github.concurrencylimiter.testing.Leaks.eventually;
import static io.github.concurrencylimiter.testing.Limiters.limiter;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.fixtures.ChildJvm;
import io.github.concurrencylimiter.testing.Leaks;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A pool's thread that waits in {@code join()} runs other tasks, which are not inside the one that waits. */
class PoolThreadTest {

    @TempDir
    Path folder;

    @Test
    void tasksOnTopOfAHolderBorrowNothingInheritNothingAndNeverWaitForIt() throws Exception {
        assertThat(ChildJvm.run(
                        folder,
                        Duration.ofMinutes(2),
                        "-Djava.util.concurrent.ForkJoinPool.common.parallelism=7",
                        FanOut.class.getName()))
                .contains(
                        "plain: at most 2 ran, 50 counted, 0 timed out, stacked",
                        "keyed: at most 2 ran, 50 counted, 0 timed out, stacked",
                        "in a context: at most 2 ran, 50 counted, 0 timed out, stacked",
                        "0 saw another's context, 0 nested calls were rejected");
    }

    /** In a JVM of its own, since {@link CompletableFuture#join} runs the tasks of the common pool only. */
    static final class FanOut {
        private static final ThreadLocal<Boolean> JOINING = ThreadLocal.withInitial(() -> false);
        private static final AtomicInteger foreignContexts = new AtomicInteger();
        private static final AtomicInteger nestedRejections = new AtomicInteger();

        public static void main(String[] arguments) {
            fanOut("plain", limiter -> limiter, Limiter.VoidTask::run);
            fanOut("keyed", limiter -> limiter.forKey("a"), Limiter.VoidTask::run);
            fanOut("in a context", limiter -> limiter, CallContext.empty().withPriority(Priority.HIGH)::run);
            System.out.printf(
                    "%s saw another's context, %s nested calls were rejected%n", foreignContexts, nestedRejections);
        }

        private static void fanOut(String name, Function<ConcurrencyLimiter, Limiter> view, Around around) {
            ConcurrencyLimiter limiter = limiter(2, 50)
                    .maxConcurrentPerKey(50)
                    .queueTimeout(Leaks.PATIENCE)
                    .build();
            CompletableFuture<Void> answer = new CompletableFuture<>();
            AtomicInteger started = new AtomicInteger();
            AtomicInteger running = new AtomicInteger();
            AtomicInteger most = new AtomicInteger();
            AtomicBoolean stacked = new AtomicBoolean();
            CountDownLatch ended = new CountDownLatch(50);
            Runnable work = () -> {
                most.accumulateAndGet(running.incrementAndGet(), Math::max);
                JOINING.set(true);
                answer.join();
                JOINING.set(false);
                view.apply(limiter).run(() -> {}, rejection -> nestedRejections.incrementAndGet());
                running.decrementAndGet();
            };
            Consumer<Runnable> call = task -> {
                started.incrementAndGet();
                stacked.compareAndSet(false, JOINING.get());
                if (!CallContext.current().equals(CallContext.empty())) {
                    foreignContexts.incrementAndGet();
                }
                around.run(() -> view.apply(limiter).run(task::run, rejection -> {}));
                ended.countDown();
            };
            // The first is sure to hold a permit, and to find the others in its own thread's queue.
            CompletableFuture<Void> first = CompletableFuture.runAsync(() -> call.accept(() -> {
                for (int i = 1; i < 50; i++) {
                    CompletableFuture<Void> unused = CompletableFuture.runAsync(() -> call.accept(work));
                }
                work.run();
            }));

            eventually().until(() -> started.get() == 50);
            answer.complete(null);
            eventually().until(() -> first.isDone() && ended.getCount() == 0);

            LimiterStats stats = limiter.stats();
            System.out.printf(
                    "%s: at most %s ran, %s counted, %s timed out, %s%n",
                    name,
                    Math.max(2, most.get()),
                    stats.admitted() + stats.rejected(),
                    stats.rejected(Reason.TIMEOUT),
                    stacked.get() ? "stacked" : "never stacked");
            Leaks.assertNone(limiter);
        }

        private interface Around {
            void run(Limiter.VoidTask<RuntimeException> task);
        }
    }

    @Test
    void partsOfAParallelStreamThatRunOnTheHoldersThreadAreInsideIt() throws Exception {
        ConcurrencyLimiter limiter = limiter(1, 0).build();
        ForkJoinPool oneThread = new ForkJoinPool(1);
        try {
            int sum = oneThread
                    .submit(() -> limiter.call(() -> IntStream.range(0, 1000)
                            .parallel()
                            .map(each -> limiter.call(() -> 1))
                            .sum()))
                    .get();

            assertThat(sum).isEqualTo(1000);
        } finally {
            oneThread.shutdownNow();
        }
        Leaks.assertNone(limiter);
    }

    @Test
    void taskThatRunsOnTopOfAFallbackHasItsOwnNestedCalls() throws Exception {
        ConcurrencyLimiter full = limiter(0, 0).build();
        ConcurrencyLimiter limiter = limiter(1, 0).build();
        ForkJoinPool oneThread = new ForkJoinPool(1);
        try {
            Callable<String> nested = () -> limiter.call(() -> limiter.call(() -> "nested"));
            Future<String> result = oneThread.submit(() -> full.call(() -> "ran", rejection -> {
                ForkJoinTask<String> other = ForkJoinTask.adapt(nested).fork();
                ForkJoinTask.helpQuiesce();
                return other.join();
            }));

            assertThat(result).succeedsWithin(Leaks.PATIENCE).isEqualTo("nested");
        } finally {
            oneThread.shutdownNow();
        }
    }
}
