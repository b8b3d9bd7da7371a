package io.github.concurrencylimiter.internal.adaptive;

import io.github.concurrencylimiter.internal.adaptive.Probe.Cause;
import io.github.concurrencylimiter.internal.adaptive.Probe.Finding;
import org.jspecify.annotations.Nullable;

/**
 * Finds the limit at which a backend that queues is busy, but hardly queues.
 *
 * <p>The limit is below the ceiling only on evidence that fewer calls at once make the backend faster without making it
 * serve less. Slower calls are no such evidence. It comes from the {@link LatencyCurve}, which costs nothing, or from a
 * {@link Probe} at the ceiling, where calls are rejected anyway. Once a probe has measured the <em>baseline</em>, the
 * latency without a queue, a {@link LimitController} keeps latency near it. The evidence lapses when the limit has not
 * been reached for a while, or has risen to the ceiling.
 */
final class LatencyLimit {

    /** Among fewer calls at once, chance and one sudden change can pass for a growing queue. */
    private static final int SHORTEST_QUEUE = 16;
    /** So few calls at once are hardly worth halving. */
    private static final int FEW_CALLS = 4;
    /** Calls that become this much slower at the ceiling are worth a probe. */
    private static final double SUSPECT = Math.log(1.5);
    /** Failures count only if slower than the mean, which by itself makes them look up to twice as slow. */
    private static final double TIMING_OUT = Math.log(2);
    /** A limit that is used less than this rejects too little to be worth a routine probe. */
    private static final double FULL_USE = 0.8;

    /** Longer than the gaps within a load that comes in bursts. */
    private static final long SHORTEST_LAPSE_NANOS = 3_000_000_000L;
    /** For a slow service it takes the time of this many calls. */
    private static final int CALLS_TO_LAPSE = 20;

    private final int min;
    private int max;
    private final ProbeSchedule schedule = new ProbeSchedule();
    private final LatencyCurve curve = new LatencyCurve();

    /** Without evidence of a queue it is only the lowest latency since the last probe. */
    private Latencies baseline = new Latencies();

    private SampleWindow window = new SampleWindow(Long.MAX_VALUE, baseline);
    private SampleWindow lastWindow = window;
    private @Nullable Probe probe;
    /** Null while there is no evidence of a queue. */
    private @Nullable LimitController controller;

    private boolean started;
    /** A call that runs alone does not test a limit, and one that only hung calls fill must lapse too. */
    private boolean reachedSinceLastEnd;

    private long lastReached;

    LatencyLimit(int min, int max) {
        this.min = min;
        this.max = max;
    }

    int limit() {
        return Math.min(max, probe != null ? probe.limit() : controller != null ? controller.limit() : max);
    }

    double turnoverNanos() {
        return lastWindow.latencies().turnoverNanos();
    }

    void setMax(int max) {
        this.max = max;
    }

    void onArrival(long now, int running, int weight) {
        reachedSinceLastEnd |= running > 0 && running + 2L * weight > limit();
        if (!started) {
            started = true;
            restart(now);
        } else if (!isAtCeiling() && now - lastReached > lapseNanos(baseline.turnoverNanos())) {
            controller = null;
            restart(now);
        }
    }

    void onFinished(long now, Sample call) {
        if (reachedSinceLastEnd) {
            reachedSinceLastEnd = false;
            lastReached = now;
        }
        // A quick failure says nothing of how long the work takes. A slow one says: at least this long.
        if (call.failed() && call.nanos() <= baseline.meanNanos()) {
            return;
        }
        if (isAtCeiling() && !call.failed()) {
            curve.add(now, call);
        }
        if (probe == null || call.running() <= probe.limit()) {
            window.add(now, call);
        }
        if (window.isComplete(now, baseline)) {
            judgeWindow(now);
        }
        if (probe == null && schedule.takeTurn(now) && isWorthAProbe()) {
            startProbe(now, controller == null ? Cause.SUSPICION : Cause.CHECK_OF_BASELINE);
        }
    }

    private void judgeWindow(long now) {
        Latencies earlier = lastWindow.latencies();
        lastWindow = window;
        Latencies seen = lastWindow.latencies();
        window = new SampleWindow(now, seen);
        curve.forgetBefore(now - lapseNanos(seen.typicalNanos()));
        Latencies beforeQueue = isAtCeiling() && lastWindow.meanRunning() > SHORTEST_QUEUE ? curve.footOfQueue() : null;
        if (beforeQueue != null) {
            baseline = beforeQueue;
        }

        if (lastWindow.allFailed()) {
            halveIfTimingOut(now);
        } else if (probe != null) {
            continueProbe(now, probe);
        } else if (beforeQueue != null) {
            startProbe(now, Cause.GROWING_QUEUE);
        } else if (baseline.count() == 0 || (seen.isFasterThan(baseline) && earlier.isFasterThan(baseline))) {
            baseline = seen;
        } else if (controller == null) {
            if (isWorthAProbe() && seen.isSlowerBy(SUSPECT, baseline) && earlier.isSlowerBy(SUSPECT, baseline)) {
                startProbe(now, Cause.SUSPICION);
            }
        } else if (controller.step(now, lastWindow, baseline)) {
            startProbe(now, Cause.CHECK_OF_BASELINE);
        } else if (controller.limit() >= max) {
            controller = null;
        }
    }

    private boolean isAtCeiling() {
        return probe == null && controller == null;
    }

    private static long lapseNanos(double nanosOfACall) {
        return (long) Math.max(SHORTEST_LAPSE_NANOS, CALLS_TO_LAPSE * nanosOfACall);
    }

    private boolean isWorthAProbe() {
        return lastWindow.meanRunning() >= FULL_USE * limit()
                && !lastWindow.allFailed()
                && (controller != null || lastWindow.callsAreAlike());
    }

    /**
     * A backend whose every call times out serves nothing, so it cannot serve less. Timeouts hide how long its queue is,
     * and halving finds the end in a few windows. Failures at the usual latency are the callers' own affair.
     */
    private void halveIfTimingOut(long now) {
        double running = lastWindow.meanRunning();
        if (baseline.count() > 0 && lastWindow.latencies().slowdownFrom(baseline) > TIMING_OUT && running > FEW_CALLS) {
            double inUse = controller == null ? running : Math.min(controller.limit(), running);
            controller = new LimitController(min, Math.max(FEW_CALLS, inUse / 2));
            lastReached = now;
        }
        restart(now);
    }

    private void startProbe(long now, Cause cause) {
        lastReached = now;
        probe = new Probe(cause, min, limit(), lastWindow, baseline);
        window = probe.stepDown(now, lastWindow);
    }

    private void continueProbe(long now, Probe current) {
        Finding finding = current.judge(lastWindow.latencies());
        if (finding == Finding.UNDECIDED) {
            window = current.stepDown(now, lastWindow);
            return;
        }
        baseline = lastWindow.latencies();
        if (finding != Finding.NO_QUEUE) {
            controller = current.adjust(controller, baseline);
        }
        restart(now);
        schedule.onProbeEnded(now, now - current.lastStepStart(), finding);
    }

    /** Ends any probe, and judges the limit afresh from here. */
    private void restart(long now) {
        probe = null;
        curve.forgetBefore(Long.MAX_VALUE);
        window = new SampleWindow(now, lastWindow.latencies());
        schedule.restart(now);
        if (controller != null) {
            controller.restart(now);
        }
    }
}
