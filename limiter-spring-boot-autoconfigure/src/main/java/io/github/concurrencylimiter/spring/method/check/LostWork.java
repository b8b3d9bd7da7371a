package io.github.concurrencylimiter.spring.method.check;

import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.spring.diagnostics.StartupMistakes;
import io.github.concurrencylimiter.spring.diagnostics.TestSlice;
import io.github.concurrencylimiter.spring.method.declaration.Declaration;
import io.github.concurrencylimiter.spring.method.declaration.Declaration.Origin;
import io.github.concurrencylimiter.spring.method.declaration.Hierarchy;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.config.TaskManagementConfigUtils;

/** Refuses work that is handed over in such a way that its limit would lose it, or would not apply. */
public final class LostWork {

    private static final String TRANSACTIONAL_LISTENER =
            "org.springframework.transaction.event.TransactionalEventListener";

    private LostWork() {}

    /** Spring only logs what these methods throw, so without a fallback nobody would hear of a rejection. */
    public static void checkRejection(Declaration declaration, ListableBeanFactory beans, StartupMistakes mistakes) {
        if (!declaration.fallback().isEmpty()) {
            return;
        }
        String kind;
        if (declaration.method().getReturnType() == void.class && declaration.runsOnExecutor(beans)) {
            kind = "@Async and returns nothing";
        } else if (listensAfterTheTransaction(declaration.method())) {
            kind = "a @TransactionalEventListener";
        } else {
            return;
        }
        mistakes.refuse(
                declaration.where() + " is " + kind + ", so a rejected call would be lost, and its caller not told.",
                (declaration.origin() == Origin.POINTCUT
                                ? "Leave it out of the pointcut."
                                : "Give it a fallbackMethod that keeps the work.")
                        + " Or, in place of the limiter, have @Async name one of concurrency-limiter.executors.");
    }

    /** Before the commit, a listener's exception still rolls back and reaches the caller. */
    private static boolean listensAfterTheTransaction(Method method) {
        return MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY)
                .get(TRANSACTIONAL_LISTENER)
                .getValue("phase")
                .filter(phase -> !phase.toString().equals("BEFORE_COMMIT"))
                .isPresent();
    }

    /** Without {@code @EnableAsync}, a method that names one of our executors runs on its caller's thread, unlimited. */
    public static void checkExecutors(ConfigurableListableBeanFactory beans, StartupMistakes mistakes) {
        if (beans.getBeanNamesForType(LimitedExecutor.class, true, false).length == 0
                || Declaration.isAsyncEnabled(beans)
                || beans.containsBean(TaskManagementConfigUtils.ASYNC_EXECUTION_ASPECT_BEAN_NAME)
                || TestSlice.isMarked(beans)) {
            return;
        }
        for (String beanName : beans.getBeanNamesForType(Object.class, true, false)) {
            Class<?> type = beans.getType(beanName, false);
            for (Method method : type == null ? List.<Method>of() : methodsOf(type)) {
                String executor = executorOf(method, beans);
                if (!executor.isEmpty()
                        && beans.containsBean(executor)
                        && beans.isTypeMatch(executor, LimitedExecutor.class)) {
                    mistakes.refuse(
                            Declaration.describe(method) + " is @Async on the executor '" + executor
                                    + "', but @Async is not enabled. It would run on its caller's thread, with no limit.",
                            "Add @EnableAsync to a configuration class.");
                }
            }
        }
    }

    /** A library's bean may have methods whose types are not there, and so none that can be listed. */
    private static List<Method> methodsOf(Class<?> type) {
        try {
            return new Hierarchy(type).methods();
        } catch (IllegalStateException missingType) {
            return List.of();
        }
    }

    /** Empty if the method names none. */
    private static String executorOf(Method method, ConfigurableListableBeanFactory beans) {
        Async async = AnnotatedElementUtils.findMergedAnnotation(method, Async.class);
        if (async == null) {
            async = AnnotatedElementUtils.findMergedAnnotation(method.getDeclaringClass(), Async.class);
        }
        return async == null ? "" : Objects.requireNonNullElse(beans.resolveEmbeddedValue(async.value()), "");
    }
}
