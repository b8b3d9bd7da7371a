package io.github.concurrencylimiter.spring.kafka;

import java.lang.reflect.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.util.ReflectionUtils;

/**
 * Gives our handlers to the container factories and containers that have none, Boot's and the application's own alike.
 * A factory has no getters for its handlers, so its fields are read.
 */
public final class ListenerDefaults implements BeanPostProcessor {

    private static final String ERROR_HANDLER = "commonErrorHandler";
    private static final String ROLLBACK_PROCESSOR = "afterRollbackProcessor";

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof AbstractKafkaListenerContainerFactory<?, ?, ?> factory) {
            if (isUnset(factory, ERROR_HANDLER) && !hasTransactions(factory.getContainerProperties())) {
                factory.setCommonErrorHandler(new RejectionErrorHandler());
            }
            if (isUnset(factory, ROLLBACK_PROCESSOR)) {
                factory.setAfterRollbackProcessor(new RejectionRollbackProcessor<>());
            }
        } else if (bean instanceof AbstractMessageListenerContainer<?, ?> container
                && container.getCommonErrorHandler() == null
                && !hasTransactions(container.getContainerProperties())) {
            container.setCommonErrorHandler(new RejectionErrorHandler());
        }
        return bean;
    }

    /** An error handler would then run inside the transaction, and keep it from rolling back. */
    @SuppressWarnings("removal") // Containers still honour the older property.
    private static boolean hasTransactions(ContainerProperties properties) {
        return properties.getKafkaAwareTransactionManager() != null || properties.getTransactionManager() != null;
    }

    private static boolean isUnset(Object factory, String name) {
        Field field = ReflectionUtils.findField(AbstractKafkaListenerContainerFactory.class, name);
        if (field == null) {
            throw new IllegalStateException("This release of Spring Kafka does not tell a factory's " + name);
        }
        ReflectionUtils.makeAccessible(field);
        return ReflectionUtils.getField(field, factory) == null;
    }

    /** For a native image. */
    public static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
            hints.reflection()
                    .registerType(
                            AbstractKafkaListenerContainerFactory.class,
                            type -> List.of(ERROR_HANDLER, ROLLBACK_PROCESSOR).forEach(type::withField));
        }
    }
}
