package io.github.concurrencylimiter;

/**
 * Finds a limit from the calls that finish: a little more than throughput times unloaded latency.
 *
 * <p>Not thread-safe, and reads no clock.
 */
final class AdaptiveLimit {
    private static final int WINDOW = 100;
    private static final int WINDOWS_PER_PROBE = 50;

    private final int min;
    private int max;
    private int limit;
    private double baseNanos;
    private double totalNanos;
    private double totalRunning;
    private int samples;
    private int windows;

    AdaptiveLimit(int min, int max) {
        this.min = min;
        this.max = max;
        this.limit = clamp(20);
    }

    int limit() {
        return limit;
    }

    void setMax(int max) {
        this.max = max;
        limit = clamp(limit);
    }

    void onFinished(long startNanos, long endNanos, int running, boolean failed) {
        if (failed) {
            return;
        }
        totalNanos += (double) Math.max(1, endNanos - startNanos);
        totalRunning += running;
        if (++samples < WINDOW) {
            return;
        }
        double latency = totalNanos / samples;
        double used = totalRunning / samples;
        baseNanos = windows % WINDOWS_PER_PROBE == 0 ? latency : Math.min(baseNanos, latency);
        if (used >= limit / 2.0) {
            double headroom = ++windows % WINDOWS_PER_PROBE == 0 ? 0.5 : 1.25;
            limit = clamp(Math.ceil(headroom * used * baseNanos / latency));
        }
        totalNanos = 0;
        totalRunning = 0;
        samples = 0;
    }

    private int clamp(double wanted) {
        return (int) Math.max(min, Math.min(max, wanted));
    }
}
