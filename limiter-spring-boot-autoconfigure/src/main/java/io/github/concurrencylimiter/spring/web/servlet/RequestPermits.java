package io.github.concurrencylimiter.spring.web.servlet;

import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.List;

/** The permits of one servlet request. Several events may end it, and closing a permit again does nothing. */
final class RequestPermits implements AsyncListener {

    private final HttpServletResponse response;
    private final List<Permit> permits = new ArrayList<>(1);

    RequestPermits(HttpServletResponse response) {
        this.response = response;
    }

    /** Takes a permit of each limiter, or of none. */
    void acquire(List<Limiter> limiters) {
        try {
            for (Limiter limiter : limiters) {
                permits.add(limiter.acquire());
            }
        } catch (Throwable failure) {
            releaseAsFailed();
            throw failure;
        }
    }

    /** To be called as the filter chain returns: until the dispatch is over, the container cannot end the request. */
    void releaseAtEndOf(HttpServletRequest request) {
        if (request.isAsyncStarted()) {
            request.getAsyncContext().addListener(this);
        } else {
            release();
        }
    }

    void releaseAsFailed() {
        permits.forEach(Permit::closeAsFailed);
    }

    private void release() {
        // A quick error says nothing of how fast the service is.
        boolean served = response.getStatus() < HttpServletResponse.SC_BAD_REQUEST;
        permits.forEach(served ? Permit::close : Permit::closeAsFailed);
    }

    @Override
    public void onStartAsync(AsyncEvent event) {
        // A new async cycle forgets the listeners of the last.
        event.getAsyncContext().addListener(this);
    }

    @Override
    public void onTimeout(AsyncEvent event) {
        // The application may still answer, and completion follows either way.
    }

    @Override
    public void onError(AsyncEvent event) {
        releaseAsFailed();
    }

    @Override
    public void onComplete(AsyncEvent event) {
        release();
    }
}
