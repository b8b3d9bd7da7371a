package io.github.concurrencylimiter.benchmarks.chain;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.concurrencylimiter.benchmarks.chain.Chain.Guard;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/**
 * Sends checkouts at 30% of a {@link Chain}'s capacity and browsing at 12 times, and prints how many of each are answered
 * in time. It takes about five minutes. Its one optional argument is the number of workers at the bottleneck.
 */
public final class ChainReport {

    private static final int DEFAULT_WORKERS = 2;
    private static final double CHECKOUT_LOAD = 0.3;
    private static final double BROWSING_LOAD = 12;
    private static final int WARMING_CALLERS = 40;
    private static final int MOST_OPEN_REQUESTS = 1_000;

    /** The requests of one priority. */
    private static final class Tally {
        final LongAdder sent = new LongAdder();
        final Histogram servedMillis = new ConcurrentHistogram(3);

        long served() {
            return servedMillis.getTotalCount();
        }
    }

    private record Tallies(Tally checkouts, Tally browsing) {
        Tallies() {
            this(new Tally(), new Tally());
        }
    }

    private final Chain chain;
    private final int capacity;
    private final ExecutorService callers;
    private final Semaphore open = new Semaphore(MOST_OPEN_REQUESTS);
    private final SplittableRandom arrivals = new SplittableRandom(1);

    private ChainReport(Chain chain, int capacity, ExecutorService callers) {
        this.chain = chain;
        this.capacity = capacity;
        this.callers = callers;
    }

    public static void main(String[] args) throws InterruptedException {
        int workers = args.length == 0 ? DEFAULT_WORKERS : Integer.parseInt(args[0]);
        // By default the JDK keeps 5 idle connections.
        System.setProperty("http.maxConnections", "200");
        System.out.println(
                "| each service has | checkouts served | their p99 | browsing served | goodput | cores used |");
        System.out.println("|---|---|---|---|---|---|");
        // The first also warms the JVM up, so it is not the peer. The last has over 1,000 checkouts, to show 99.9%.
        run(Guard.NOT_PROPAGATING, workers, 8_000, 20);
        run(Guard.BULKHEADS, workers, 2_000, 20);
        run(Guard.PROPAGATING, workers, 2_000, 200);
    }

    private static void run(Guard guard, int workers, int warmUpRequests, int seconds) throws InterruptedException {
        ExecutorService callers = Executors.newCachedThreadPool();
        int capacity = workers * 1000 / Chain.WORK_MILLIS;
        try (Chain chain = new Chain(guard, workers)) {
            ChainReport report = new ChainReport(chain, capacity, callers);
            report.warmUp(warmUpRequests);
            report.offer(2);
            Duration cpuBefore = cpuTime();
            Tallies measured = report.offer(seconds);
            double cores = cpuTime().minus(cpuBefore).toMillis() / (1000.0 * seconds);
            // The load goes on while the last measured requests wait, lest they meet an empty service.
            report.offer(1);
            report.open.acquire(MOST_OPEN_REQUESTS);
            print(guard, measured, (double) capacity * seconds, cores);
        } finally {
            callers.shutdownNow();
        }
    }

    private static Duration cpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }

    private static void print(Guard guard, Tallies tallies, double couldServe, double cores) {
        Tally checkouts = tallies.checkouts();
        Tally browsing = tallies.browsing();
        System.out.printf(
                Locale.ROOT,
                "| %s | %,d of %,d, %.1f%% | %d ms | %.1f%% | %.1f%% | %.1f |%n",
                guard.label,
                checkouts.served(),
                checkouts.sent.sum(),
                100.0 * checkouts.served() / checkouts.sent.sum(),
                checkouts.servedMillis.getValueAtPercentile(99),
                100.0 * browsing.served() / browsing.sent.sum(),
                100.0 * (checkouts.served() + browsing.served()) / couldServe,
                cores);
    }

    /** Each caller waits for its answer, so that code which is not yet compiled builds up no backlog. */
    private void warmUp(int requests) throws InterruptedException {
        LongAdder answered = new LongAdder();
        Callable<Boolean> caller = () -> {
            for (int i = 0; i < requests / WARMING_CALLERS; i++) {
                answered.add(isAnswered(chain.uri(i % 50 == 0 ? "/checkout" : "/browse")) ? 1 : 0);
            }
            return true;
        };
        callers.invokeAll(Collections.nCopies(WARMING_CALLERS, caller));
        if (answered.sum() == 0) {
            throw new IllegalStateException("The chain answered no request");
        }
    }

    /** Requests arrive at random, whatever becomes of earlier ones. One that cannot be sent counts as failed. */
    private Tallies offer(int seconds) {
        Tallies tallies = new Tallies();
        double load = CHECKOUT_LOAD + BROWSING_LOAD;
        double meanGapNanos = SECONDS.toNanos(1) / (load * capacity);
        long start = System.nanoTime();
        for (long at = 0; at < SECONDS.toNanos(seconds); at += (long) (arrivals.nextExponential() * meanGapNanos)) {
            long due = start + at;
            LockSupport.parkNanos(due - System.nanoTime());
            boolean isCheckout = arrivals.nextDouble(load) < CHECKOUT_LOAD;
            Tally tally = isCheckout ? tallies.checkouts() : tallies.browsing();
            tally.sent.increment();
            if (open.tryAcquire()) {
                callers.execute(() -> call(chain.uri(isCheckout ? "/checkout" : "/browse"), due, tally));
            }
        }
        return tallies;
    }

    private void call(URI uri, long due, Tally tally) {
        try {
            boolean served = isAnswered(uri);
            long nanos = System.nanoTime() - due;
            if (served && nanos <= MILLISECONDS.toNanos(Chain.DEADLINE_MILLIS)) {
                tally.servedMillis.recordValue(NANOSECONDS.toMillis(nanos));
            }
        } finally {
            open.release();
        }
    }

    private static boolean isAnswered(URI uri) {
        try {
            HttpURLConnection request = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
            request.setConnectTimeout(5 * Chain.DEADLINE_MILLIS);
            request.setReadTimeout(5 * Chain.DEADLINE_MILLIS);
            boolean served = request.getResponseCode() == HttpURLConnection.HTTP_OK;
            try (InputStream body = served ? request.getInputStream() : request.getErrorStream()) {
                return served;
            }
        } catch (IOException failed) {
            return false;
        }
    }
}
