package io.github.concurrencylimiter.internal.gate;

/** Permits that belong to this JVM alone, so every answer comes at once. */
record LocalPermits(String name, Admissions admissions) implements PermitSource {

    @Override
    public boolean isLocal() {
        return true;
    }

    @Override
    public void changeLimitEverywhere(int own, int limit) {
        throw new IllegalStateException("Limiter '" + name + "' is not shared between JVMs. Use setMaxConcurrent.");
    }

    @Override
    public boolean request(Waiter newcomer, Followups after) {
        return admissions.tryAdmit(newcomer, after);
    }

    /** Stops at the first who does not fit. Were lighter calls to pass it, it would starve. */
    @Override
    public void serveWaiters(Followups after) {
        Waiter next = admissions.queue.next();
        while (next != null && admissions.tryAdmit(next, after)) {
            next = admissions.queue.next();
        }
    }
}
