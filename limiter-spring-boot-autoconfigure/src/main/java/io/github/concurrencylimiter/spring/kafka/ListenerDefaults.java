package io.github.concurrencylimiter.spring.kafka;

import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;

/** Gives our handlers to the container factories and containers that have none, Boot's and the application's own. */
public final class ListenerDefaults implements BeanPostProcessor {

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof AbstractKafkaListenerContainerFactory<?, ?, ?> factory) {
            if (KafkaField.FACTORY_ERROR_HANDLER.of(factory) == null
                    && !hasTransactions(factory.getContainerProperties())) {
                factory.setCommonErrorHandler(new RejectionErrorHandler());
            }
            if (KafkaField.FACTORY_ROLLBACK_PROCESSOR.of(factory) == null) {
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
}
