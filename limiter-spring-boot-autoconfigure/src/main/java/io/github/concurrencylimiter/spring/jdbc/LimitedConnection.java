package io.github.concurrencylimiter.spring.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stands for a connection, and tells when it is closed.
 *
 * <p>It stands for the connection's statements, results and metadata too. They all lead back to it, and {@code
 * statement.getConnection().close()} would otherwise lose a permit.
 */
final class LimitedConnection implements InvocationHandler {

    static final List<Class<?>> TYPES = List.of(
            Connection.class,
            Statement.class,
            PreparedStatement.class,
            CallableStatement.class,
            ResultSet.class,
            DatabaseMetaData.class);

    private final Object target;
    private final @Nullable LimitedConnection maker;
    private final Runnable onClose;
    private final Object proxy;

    private LimitedConnection(Class<?> type, Object target, @Nullable LimitedConnection maker, Runnable onClose) {
        this.target = target;
        this.maker = maker;
        this.onClose = onClose;
        this.proxy = Proxy.newProxyInstance(LimitedConnection.class.getClassLoader(), new Class<?>[] {type}, this);
    }

    static Connection of(Connection connection, Runnable onClose) {
        return (Connection) new LimitedConnection(Connection.class, connection, null, onClose).proxy;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A proxy equals only itself.
    public @Nullable Object invoke(Object self, Method method, @Nullable Object @Nullable [] arguments)
            throws Throwable {
        String name = method.getName();
        Object first = arguments == null ? null : arguments[0];
        if (name.equals("equals")) {
            return self == first;
        }
        if (name.equals("unwrap") && first instanceof Class<?> type && type.isInstance(self)) {
            return self;
        }
        try {
            Object result = method.invoke(target, arguments);
            // A pool or a driver closes a broken connection itself, and careful code then leaves out its own close.
            if (maker == null && name.equals("isClosed") && Boolean.TRUE.equals(result)) {
                onClose.run();
            }
            return standInFor(result, method.getReturnType());
        } catch (InvocationTargetException thrown) {
            throw thrown.getTargetException();
        } finally {
            if (maker == null && (name.equals("close") || name.equals("abort"))) {
                onClose.run();
            }
        }
    }

    private @Nullable Object standInFor(@Nullable Object result, Class<?> type) {
        if (result == null || !type.isInterface() || !TYPES.contains(type)) {
            return result;
        }
        // A result set's statement, or anything's connection, has a stand-in already.
        for (LimitedConnection earlier = maker; earlier != null && type != ResultSet.class; earlier = earlier.maker) {
            if (type.isInstance(earlier.proxy)) {
                return earlier.proxy;
            }
        }
        return new LimitedConnection(type, result, this, onClose).proxy;
    }
}
