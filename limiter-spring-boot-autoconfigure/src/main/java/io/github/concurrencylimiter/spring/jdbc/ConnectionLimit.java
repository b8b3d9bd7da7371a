package io.github.concurrencylimiter.spring.jdbc;

import static java.util.Objects.requireNonNull;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientConnectionException;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** Makes each connection of one data source hold a permit, which its thread may borrow, until it is closed. */
final class ConnectionLimit implements MethodInterceptor {

    private static final String UNABLE_TO_CONNECT = "08001";

    /** Boot's health check is about 10 frames from here. The rest is room for other wrappers of the data source. */
    private static final int FRAMES_TO_HEALTH_CHECK = 32;

    private volatile @Nullable Limiter limiter;

    void begin(Limiter limiter) {
        this.limiter = limiter;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Limiter current = limiter;
        if (current == null || !invocation.getMethod().getName().equals("getConnection") || isHealthCheck()) {
            return invocation.proceed();
        }
        Permit permit = acquire(current);
        // Already now, since this data source may get its connection from another that has the same limiter.
        CallScope.Entry loan = CallScope.lend(permit);
        try {
            return LimitedConnection.of((Connection) requireNonNull(invocation.proceed(), "connection"), () -> {
                loan.close();
                permit.close();
            });
        } catch (Throwable failure) {
            loan.close();
            if (failure instanceof SQLTransientConnectionException || failure instanceof SQLTimeoutException) {
                permit.closeAsOverloaded();
            } else {
                permit.closeAsFailed();
            }
            throw failure;
        }
    }

    private static Permit acquire(Limiter limiter) throws SQLException {
        try {
            return limiter.within(CallScope.current()).acquire();
        } catch (CallRejectedException rejected) {
            throw new SQLTransientConnectionException(rejected.getMessage(), UNABLE_TO_CONNECT, rejected);
        }
    }

    /** The check may reach this data source through any number of others, so only the stack tells. */
    private static boolean isHealthCheck() {
        return StackWalker.getInstance()
                .walk(frames -> frames.limit(FRAMES_TO_HEALTH_CHECK)
                        .anyMatch(frame -> frame.getClassName().endsWith(".DataSourceHealthIndicator")));
    }
}
